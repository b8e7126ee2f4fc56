// The passes for WGSL, in the order of their tiers. Within the open tiers, the search goes by expected gain.
import type { LanguagePasses } from "../../../reduce/language-passes.js";
import { cropImages } from "../../../reduce/passes/crop-images.js";
import {
  deleteOtherOutputs,
  deleteSingleStatements,
  deleteStatements,
  deleteUnusedCode,
} from "../../../reduce/passes/delete-statements.js";
import { deleteLines, deleteTokens } from "../../../reduce/passes/delete-text.js";
import { deleteUnexecuted } from "../../../reduce/passes/delete-unexecuted.js";
import { discardResults, storeArguments } from "../../../reduce/passes/discard-results.js";
import { hoistOperands } from "../../../reduce/passes/hoist-operands.js";
import { inlineFunctions } from "../../../reduce/passes/inline-functions.js";
import { sliceConditions, sliceWrongStore, sliceWrongValue } from "../../../reduce/passes/keep-slice.js";
import { shortenExpressions } from "../../../reduce/passes/peephole.js";
import { inlineVariables, reuseVariables } from "../../../reduce/passes/remove-variables.js";
import { replaceWithObserved, simplifyValues } from "../../../reduce/passes/replace-with-constants.js";
import { deleteEarlierLaunches } from "../../../reduce/passes/shrink-earlier-launches.js";
import { shrinkNumbers } from "../../../reduce/passes/shrink-numbers.js";
import { simplifyData, trimBufferEnds, trimBufferStarts } from "../../../reduce/passes/simplify-arguments.js";
import { keepConditions, simplifyLoops, unwrap } from "../../../reduce/passes/simplify-control-flow.js";
import { simplifySignatures } from "../../../reduce/passes/simplify-signatures.js";
import { simplifyStructs } from "../../../reduce/passes/simplify-structs.js";
import { storeConditions, storeWrongValue } from "../../../reduce/passes/store-wrong-value.js";
import { unwrapWithOnes, zeroInitialisers } from "./change-numbers.js";
import { convertOperands, storeOperands } from "./convert-operands.js";
import { keepingDeadCode } from "./keep-dead-code.js";
import { narrowTypes } from "./narrow-types.js";
import { removeAtomics } from "./remove-atomics.js";
import { removePointers } from "./remove-pointers.js";
import { scalarizeVectors } from "./scalarize-vectors.js";
import { inlineOverrides, removeAttributes, shortenDeclarations } from "./shorten-declarations.js";
import { keepOneInvocation, removeOptions, shrinkDispatch } from "./shrink-dispatch.js";
import { discardValues, shortenLoops } from "./simplify-statements.js";
import { localizeVariables, mergeResources, renumberBindings } from "./simplify-variables.js";
import { syntax } from "./syntax.js";

export const passes: LanguagePasses = {
  schedule: [
    [deleteEarlierLaunches, keepOneInvocation, deleteOtherOutputs, deleteUnusedCode, sliceWrongStore],
    [sliceWrongValue, storeWrongValue],
    [
      shrinkDispatch,
      trimBufferEnds,
      cropImages,
      deleteUnexecuted,
      deleteStatements,
      keepingDeadCode(unwrap),
      replaceWithObserved,
      simplifyValues,
      keepingDeadCode(hoistOperands),
      keepingDeadCode(inlineFunctions),
      inlineVariables,
      inlineOverrides,
      simplifySignatures,
      simplifyStructs,
      narrowTypes,
      scalarizeVectors,
      removeAtomics,
      shortenDeclarations,
      storeOperands,
    ],
    [
      keepingDeadCode(localizeVariables),
      mergeResources,
      removePointers,
      reuseVariables,
      keepingDeadCode(convertOperands),
      discardValues,
      removeAttributes,
      removeOptions,
      trimBufferStarts,
      keepConditions,
      sliceConditions,
      storeConditions,
      simplifyLoops,
      shortenLoops,
      shortenExpressions,
      deleteTokens,
    ],
    [
      deleteSingleStatements,
      discardResults,
      storeArguments,
      shrinkNumbers,
      simplifyData,
      zeroInitialisers,
      unwrapWithOnes,
      renumberBindings,
    ],
  ],
  textSchedule: [
    [deleteEarlierLaunches, shrinkDispatch, removeOptions, deleteLines],
    [deleteTokens, simplifyData],
  ],
  syntax,
};
