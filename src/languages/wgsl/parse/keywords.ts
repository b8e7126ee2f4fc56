const wordsIn = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

export const KEYWORDS = wordsIn(`_ alias break case const const_assert continue continuing default diagnostic discard
  else enable false fn for if let loop override requires return struct switch true var while`);

/** No module may contain one. */
export const RESERVED_WORDS = wordsIn(`NULL Self abstract active alignas alignof as asm asm_fragment async attribute
  auto await become cast catch class co_await co_return co_yield coherent column_major common compile
  compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype delete demote
  demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough filter final finally
  friend from fxgroup get goto groupshared highp impl implements import inline instanceof interface layout lowp
  macro macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept noinline
  nointerpolation non_coherent noncoherent noperspective null nullptr of operator package packoffset partition pass
  patch pixelfragment precise precision premerge priv protected pub public readonly ref regardless register
  reinterpret_cast require resource restrict self set shared sizeof smooth snorm static static_assert static_cast
  std subroutine super target template this thread_local throw trait try type typedef typeid typename typeof union
  unless unorm unsafe unsized use using varying virtual volatile wgsl where with writeonly yield`);

/** Whether a declaration may have this name. */
export function isIdentifier(word: string): boolean {
  return /^(?!__)[_\p{XID_Start}]\p{XID_Continue}*$/u.test(word) && !KEYWORDS.has(word) && !RESERVED_WORDS.has(word);
}
