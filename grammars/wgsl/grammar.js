// WGSL, after the W3C specification, for the words that src/languages/wgsl/parse/lexer.ts makes of a text. The lexer
// has dropped the comments and found the template lists, whose brackets it spells `<:` and `:>`. It spells every name
// `x`, and every number `0`.
//
// Binary operators have C's precedence here, and directives may stand anywhere. The caller refuses what WGSL does not
// allow of that, since it can say why.

const BINARY_OPERATORS = ["||", "&&", "|", "^", "&", "== != < > <= >=", "<< >>", "+ -", "* / %"];
const ASSIGNMENT_OPERATORS = "= += -= *= /= %= &= |= ^= <<= >>=";

const operator = (words) => field("operator", words.includes(" ") ? choice(...words.split(" ")) : words);
const list = (rule) => seq(rule, repeat(seq(",", rule)), optional(","));

export default grammar({
  name: "wgsl",

  rules: {
    translation_unit: ($) =>
      repeat(
        choice(
          $.directive,
          alias($.global_declaration, $.declaration),
          $.alias,
          $.struct,
          $.function,
          $.const_assert,
          ";",
        ),
      ),

    directive: ($) =>
      seq(
        choice(
          seq(choice("enable", "requires"), list($.identifier)),
          seq("diagnostic", "(", $.identifier, ",", $.diagnostic_rule, optional(","), ")"),
        ),
        ";",
      ),
    diagnostic_rule: ($) => seq($.identifier, optional(seq(".", $.identifier))),

    attribute: ($) => seq("@", field("name", $.identifier), optional(seq("(", list($._expression), ")"))),

    // Declarations

    global_declaration: ($) => seq(alias($.global_variable, $.variable), ";"),
    global_variable: ($) =>
      choice(
        seq(repeat($.attribute), choice($._var, field("keyword", "override")), $._typed_name, optional($._initialiser)),
        seq(field("keyword", "const"), $._typed_name, $._initialiser),
      ),

    declaration: ($) => seq($.variable, ";"),
    variable: ($) =>
      choice(
        seq($._var, $._typed_name, optional($._initialiser)),
        seq(field("keyword", choice("let", "const")), $._typed_name, $._initialiser),
      ),

    _var: ($) => seq("var", optional(field("template", $.template_list))),
    _typed_name: ($) => seq(field("name", $.identifier), optional(seq(":", field("type", $._type)))),
    _initialiser: ($) => seq("=", field("value", $._expression)),

    alias: ($) => seq("alias", $.identifier, "=", $._type, ";"),
    struct: ($) => seq("struct", $.identifier, "{", list($.member), "}"),
    /** Of a struct, or of a function's parameters. */
    member: ($) => seq(repeat($.attribute), field("name", $.identifier), ":", field("type", $._type)),
    const_assert: ($) => seq("const_assert", $._expression, ";"),

    function: ($) =>
      seq(
        repeat($.attribute),
        "fn",
        field("name", $.identifier),
        seq("(", optional(list($.member)), ")"),
        optional(field("result", $.result)),
        field("body", $.block),
      ),
    result: ($) => seq("->", repeat($.attribute), field("type", $._type)),

    _type: ($) => choice($.identifier, $.templated_name),
    templated_name: ($) => seq($.identifier, $.template_list),
    template_list: ($) => seq("<:", list($._expression), ":>"),

    // Statements

    _statement: ($) =>
      choice(
        ";",
        $.block,
        $.declaration,
        $.const_assert,
        $.expression_statement,
        $.if_statement,
        $.switch_statement,
        $.loop_statement,
        $.for_statement,
        $.while_statement,
        $.return_statement,
        $.break_statement,
        $.continue_statement,
        $.discard_statement,
      ),

    block: ($) => seq(repeat($.attribute), "{", repeat($._statement), "}"),

    expression_statement: ($) => seq($._effect, ";"),
    _effect: ($) => choice($.assignment, $.phony_assignment, $.update, $.call),
    assignment: ($) => seq($._unary, operator(ASSIGNMENT_OPERATORS), $._expression),
    phony_assignment: ($) => seq("_", "=", $._expression),
    update: ($) => seq($._unary, operator("++ --")),

    if_statement: ($) => seq(repeat($.attribute), $._branches),
    else_if: ($) => $._branches,
    _branches: ($) =>
      seq(
        "if",
        field("condition", $._expression),
        field("body", $.block),
        optional(seq("else", field("alternative", choice($.block, $.else_if)))),
      ),

    switch_statement: ($) =>
      seq(repeat($.attribute), "switch", field("value", $._expression), field("body", alias($.switch_body, $.block))),
    switch_body: ($) => seq(repeat($.attribute), "{", repeat1($.case_clause), "}"),
    case_clause: ($) =>
      seq(choice($.default, seq("case", list(choice($.default, $._expression)))), optional(":"), $.block),
    default: () => "default",

    loop_statement: ($) => seq(repeat($.attribute), "loop", field("body", alias($.loop_body, $.block))),
    loop_body: ($) => seq(repeat($.attribute), "{", repeat($._statement), optional($.continuing_statement), "}"),
    continuing_statement: ($) => seq("continuing", field("body", alias($.continuing_body, $.block))),
    continuing_body: ($) => seq(repeat($.attribute), "{", repeat($._statement), optional($.break_if), "}"),
    break_if: ($) => seq("break", "if", $._expression, ";"),

    for_statement: ($) =>
      seq(
        repeat($.attribute),
        "for",
        "(",
        seq(optional(field("initialiser", choice($.variable, $._effect))), ";"),
        seq(optional(field("condition", $._expression)), ";"),
        optional(field("update", $._effect)),
        ")",
        field("body", $.block),
      ),
    while_statement: ($) =>
      seq(repeat($.attribute), "while", field("condition", $._expression), field("body", $.block)),

    return_statement: ($) => seq("return", optional($._expression), ";"),
    break_statement: () => seq("break", ";"),
    continue_statement: () => seq("continue", ";"),
    discard_statement: () => seq("discard", ";"),

    // Expressions

    _expression: ($) => choice($._unary, $.binary),
    binary: ($) =>
      choice(
        ...BINARY_OPERATORS.map((words, level) => prec.left(level, seq($._expression, operator(words), $._expression))),
      ),

    _unary: ($) => choice($._postfix, $.unary),
    unary: ($) => seq(operator("- ! ~ * &"), $._unary),

    _postfix: ($) => choice($._type, $.number, $.boolean, $.parenthesized, $.call, $.index, $.member_access),
    parenthesized: ($) => seq("(", $._expression, ")"),
    call: ($) => seq($._type, "(", optional(list($._expression)), ")"),
    index: ($) => seq($._postfix, "[", $._expression, "]"),
    member_access: ($) => seq($._postfix, ".", $.identifier),

    boolean: () => choice("true", "false"),
    number: () => "0",
    identifier: () => "x",
  },
});
