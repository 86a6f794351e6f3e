//! Tokens, with the numbers and names that PHP gives them.

/// A piece of the source. Tokens cover it without gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// The line on which it starts.
    pub line: u32,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn text(self, source: &[u8]) -> &[u8] {
        &source[self.start..self.end]
    }
}

macro_rules! token_kinds {
    (
        characters { $($character:ident = $byte:literal,)* }
        named { $($kind:ident = $id:literal $name:ident $description:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum TokenKind {
            /// The parser's mark for the end of the source. The lexer never yields it.
            End = 0,
            /// The parser's mark for where the source stops making tokens. The lexer never yields it.
            Invalid = 256,
            $($character = $byte as u16,)*
            $($kind = $id,)*
        }

        impl TokenKind {
            /// The kinds that PHP has a `T_` constant for, with its name.
            pub const NAMED: &[(Self, &str)] = &[$((Self::$kind, stringify!($name)),)*];

            /// The name of the `T_` constant. A token of one character has none.
            pub fn name(self) -> Option<&'static str> {
                match self {
                    $(Self::$kind => Some(stringify!($name)),)*
                    _ => None,
                }
            }

            pub(crate) fn from_character(byte: u8) -> Option<Self> {
                match byte {
                    $($byte => Some(Self::$character),)*
                    _ => None,
                }
            }

            /// The token's usual spelling, or what syntax errors call it if it has none.
            pub fn description(self) -> &'static [u8] {
                match self {
                    Self::End | Self::Invalid => b"end of file",
                    $(Self::$character => &[$byte],)*
                    $(Self::$kind => $description.as_bytes(),)*
                }
            }
        }
    };
}

token_kinds! {
    characters {
        Bang = b'!',
        DoubleQuote = b'"',
        Dollar = b'$',
        Percent = b'%',
        AmpersandInOffset = b'&',
        OpenParen = b'(',
        CloseParen = b')',
        Star = b'*',
        Plus = b'+',
        Comma = b',',
        Minus = b'-',
        Dot = b'.',
        Slash = b'/',
        Colon = b':',
        Semicolon = b';',
        Less = b'<',
        Assign = b'=',
        Greater = b'>',
        Question = b'?',
        At = b'@',
        OpenBracket = b'[',
        CloseBracket = b']',
        Caret = b'^',
        Backtick = b'`',
        OpenBrace = b'{',
        Bar = b'|',
        CloseBrace = b'}',
        Tilde = b'~',
    }
    named {
        Integer = 260 T_LNUMBER "integer",
        Float = 261 T_DNUMBER "floating-point number",
        Identifier = 262 T_STRING "identifier",
        FullyQualifiedName = 263 T_NAME_FULLY_QUALIFIED "fully qualified name",
        RelativeName = 264 T_NAME_RELATIVE "namespace-relative name",
        QualifiedName = 265 T_NAME_QUALIFIED "namespaced name",
        Variable = 266 T_VARIABLE "variable",
        InlineHtml = 267 T_INLINE_HTML "T_INLINE_HTML",
        StringContent = 268 T_ENCAPSED_AND_WHITESPACE "string content",
        QuotedString = 269 T_CONSTANT_ENCAPSED_STRING "quoted string",
        VariableName = 270 T_STRING_VARNAME "variable name",
        OffsetNumber = 271 T_NUM_STRING "number",
        Include = 272 T_INCLUDE "include",
        IncludeOnce = 273 T_INCLUDE_ONCE "include_once",
        Eval = 274 T_EVAL "eval",
        Require = 275 T_REQUIRE "require",
        RequireOnce = 276 T_REQUIRE_ONCE "require_once",
        Or = 277 T_LOGICAL_OR "or",
        Xor = 278 T_LOGICAL_XOR "xor",
        And = 279 T_LOGICAL_AND "and",
        Print = 280 T_PRINT "print",
        Yield = 281 T_YIELD "yield",
        YieldFrom = 282 T_YIELD_FROM "yield from",
        Instanceof = 283 T_INSTANCEOF "instanceof",
        New = 284 T_NEW "new",
        Clone = 285 T_CLONE "clone",
        Exit = 286 T_EXIT "exit",
        If = 287 T_IF "if",
        ElseIf = 288 T_ELSEIF "elseif",
        Else = 289 T_ELSE "else",
        EndIf = 290 T_ENDIF "endif",
        Echo = 291 T_ECHO "echo",
        Do = 292 T_DO "do",
        While = 293 T_WHILE "while",
        EndWhile = 294 T_ENDWHILE "endwhile",
        For = 295 T_FOR "for",
        EndFor = 296 T_ENDFOR "endfor",
        Foreach = 297 T_FOREACH "foreach",
        EndForeach = 298 T_ENDFOREACH "endforeach",
        Declare = 299 T_DECLARE "declare",
        EndDeclare = 300 T_ENDDECLARE "enddeclare",
        As = 301 T_AS "as",
        Switch = 302 T_SWITCH "switch",
        EndSwitch = 303 T_ENDSWITCH "endswitch",
        Case = 304 T_CASE "case",
        Default = 305 T_DEFAULT "default",
        Match = 306 T_MATCH "match",
        Break = 307 T_BREAK "break",
        Continue = 308 T_CONTINUE "continue",
        Goto = 309 T_GOTO "goto",
        Function = 310 T_FUNCTION "function",
        Fn = 311 T_FN "fn",
        Const = 312 T_CONST "const",
        Return = 313 T_RETURN "return",
        Try = 314 T_TRY "try",
        Catch = 315 T_CATCH "catch",
        Finally = 316 T_FINALLY "finally",
        Throw = 317 T_THROW "throw",
        Use = 318 T_USE "use",
        Insteadof = 319 T_INSTEADOF "insteadof",
        Global = 320 T_GLOBAL "global",
        Static = 321 T_STATIC "static",
        Abstract = 322 T_ABSTRACT "abstract",
        Final = 323 T_FINAL "final",
        Private = 324 T_PRIVATE "private",
        Protected = 325 T_PROTECTED "protected",
        Public = 326 T_PUBLIC "public",
        PrivateSet = 327 T_PRIVATE_SET "private(set)",
        ProtectedSet = 328 T_PROTECTED_SET "protected(set)",
        PublicSet = 329 T_PUBLIC_SET "public(set)",
        Readonly = 330 T_READONLY "readonly",
        Var = 331 T_VAR "var",
        Unset = 332 T_UNSET "unset",
        Isset = 333 T_ISSET "isset",
        Empty = 334 T_EMPTY "empty",
        HaltCompiler = 335 T_HALT_COMPILER "__halt_compiler",
        Class = 336 T_CLASS "class",
        Trait = 337 T_TRAIT "trait",
        Interface = 338 T_INTERFACE "interface",
        Enum = 339 T_ENUM "enum",
        Extends = 340 T_EXTENDS "extends",
        Implements = 341 T_IMPLEMENTS "implements",
        Namespace = 342 T_NAMESPACE "namespace",
        List = 343 T_LIST "list",
        Array = 344 T_ARRAY "array",
        Callable = 345 T_CALLABLE "callable",
        MagicLine = 346 T_LINE "__LINE__",
        MagicFile = 347 T_FILE "__FILE__",
        MagicDir = 348 T_DIR "__DIR__",
        MagicClass = 349 T_CLASS_C "__CLASS__",
        MagicTrait = 350 T_TRAIT_C "__TRAIT__",
        MagicMethod = 351 T_METHOD_C "__METHOD__",
        MagicFunction = 352 T_FUNC_C "__FUNCTION__",
        MagicProperty = 353 T_PROPERTY_C "__PROPERTY__",
        MagicNamespace = 354 T_NS_C "__NAMESPACE__",
        Attribute = 355 T_ATTRIBUTE "#[",
        PlusAssign = 356 T_PLUS_EQUAL "+=",
        MinusAssign = 357 T_MINUS_EQUAL "-=",
        StarAssign = 358 T_MUL_EQUAL "*=",
        SlashAssign = 359 T_DIV_EQUAL "/=",
        DotAssign = 360 T_CONCAT_EQUAL ".=",
        PercentAssign = 361 T_MOD_EQUAL "%=",
        AmpersandAssign = 362 T_AND_EQUAL "&=",
        BarAssign = 363 T_OR_EQUAL "|=",
        CaretAssign = 364 T_XOR_EQUAL "^=",
        ShiftLeftAssign = 365 T_SL_EQUAL "<<=",
        ShiftRightAssign = 366 T_SR_EQUAL ">>=",
        CoalesceAssign = 367 T_COALESCE_EQUAL "??=",
        BooleanOr = 368 T_BOOLEAN_OR "||",
        BooleanAnd = 369 T_BOOLEAN_AND "&&",
        Equal = 370 T_IS_EQUAL "==",
        NotEqual = 371 T_IS_NOT_EQUAL "!=",
        Identical = 372 T_IS_IDENTICAL "===",
        NotIdentical = 373 T_IS_NOT_IDENTICAL "!==",
        LessOrEqual = 374 T_IS_SMALLER_OR_EQUAL "<=",
        GreaterOrEqual = 375 T_IS_GREATER_OR_EQUAL ">=",
        Spaceship = 376 T_SPACESHIP "<=>",
        ShiftLeft = 377 T_SL "<<",
        ShiftRight = 378 T_SR ">>",
        Increment = 379 T_INC "++",
        Decrement = 380 T_DEC "--",
        IntCast = 381 T_INT_CAST "(int)",
        FloatCast = 382 T_DOUBLE_CAST "(float)",
        StringCast = 383 T_STRING_CAST "(string)",
        ArrayCast = 384 T_ARRAY_CAST "(array)",
        ObjectCast = 385 T_OBJECT_CAST "(object)",
        BoolCast = 386 T_BOOL_CAST "(bool)",
        UnsetCast = 387 T_UNSET_CAST "(unset)",
        VoidCast = 388 T_VOID_CAST "(void)",
        Arrow = 389 T_OBJECT_OPERATOR "->",
        NullsafeArrow = 390 T_NULLSAFE_OBJECT_OPERATOR "?->",
        DoubleArrow = 391 T_DOUBLE_ARROW "=>",
        Comment = 392 T_COMMENT "comment",
        DocComment = 393 T_DOC_COMMENT "doc comment",
        OpenTag = 394 T_OPEN_TAG "open tag",
        OpenTagWithEcho = 395 T_OPEN_TAG_WITH_ECHO "<?=",
        CloseTag = 396 T_CLOSE_TAG "?>",
        Whitespace = 397 T_WHITESPACE "whitespace",
        HeredocStart = 398 T_START_HEREDOC "heredoc start",
        HeredocEnd = 399 T_END_HEREDOC "heredoc end",
        DollarBrace = 400 T_DOLLAR_OPEN_CURLY_BRACES "${",
        BraceDollar = 401 T_CURLY_OPEN "{$",
        DoubleColon = 402 T_DOUBLE_COLON "::",
        Backslash = 403 T_NS_SEPARATOR "\\",
        Ellipsis = 404 T_ELLIPSIS "...",
        Coalesce = 405 T_COALESCE "??",
        Power = 406 T_POW "**",
        PowerAssign = 407 T_POW_EQUAL "**=",
        Pipe = 408 T_PIPE "|>",
        AmpersandBeforeVariable = 409 T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG "&",
        Ampersand = 410 T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG "&",
        BadCharacter = 411 T_BAD_CHARACTER "invalid character",
    }
}

impl TokenKind {
    /// The value of the `T_` constant, or the byte of a token of one character.
    pub fn id(self) -> u16 {
        self as u16
    }

    /// Whether the grammar skips it.
    pub fn is_ignorable(self) -> bool {
        matches!(self, Self::Whitespace | Self::Comment | Self::DocComment | Self::OpenTag)
    }

    /// Whether it is a word of the language.
    pub fn is_keyword(self) -> bool {
        (Self::Include.id()..=Self::MagicNamespace.id()).contains(&self.id())
    }

    /// Whether it can name a member or an argument, as most keywords can.
    pub(crate) fn is_identifier(self) -> bool {
        match self {
            Self::Identifier => true,
            Self::YieldFrom | Self::HaltCompiler | Self::PrivateSet | Self::ProtectedSet | Self::PublicSet => false,
            _ => self.is_keyword(),
        }
    }

    /// The keyword that `word` spells, in any case.
    pub(crate) fn keyword(word: &[u8]) -> Option<Self> {
        let mut buffer = [0; "__halt_compiler".len()];
        let lowered = buffer.get_mut(..word.len())?;
        lowered.copy_from_slice(word);
        lowered.make_ascii_lowercase();
        Some(match &*lowered {
            b"__class__" => Self::MagicClass,
            b"__dir__" => Self::MagicDir,
            b"__file__" => Self::MagicFile,
            b"__function__" => Self::MagicFunction,
            b"__halt_compiler" => Self::HaltCompiler,
            b"__line__" => Self::MagicLine,
            b"__method__" => Self::MagicMethod,
            b"__namespace__" => Self::MagicNamespace,
            b"__property__" => Self::MagicProperty,
            b"__trait__" => Self::MagicTrait,
            b"abstract" => Self::Abstract,
            b"and" => Self::And,
            b"array" => Self::Array,
            b"as" => Self::As,
            b"break" => Self::Break,
            b"callable" => Self::Callable,
            b"case" => Self::Case,
            b"catch" => Self::Catch,
            b"class" => Self::Class,
            b"clone" => Self::Clone,
            b"const" => Self::Const,
            b"continue" => Self::Continue,
            b"declare" => Self::Declare,
            b"default" => Self::Default,
            b"do" => Self::Do,
            b"echo" => Self::Echo,
            b"else" => Self::Else,
            b"elseif" => Self::ElseIf,
            b"empty" => Self::Empty,
            b"enddeclare" => Self::EndDeclare,
            b"endfor" => Self::EndFor,
            b"endforeach" => Self::EndForeach,
            b"endif" => Self::EndIf,
            b"endswitch" => Self::EndSwitch,
            b"endwhile" => Self::EndWhile,
            b"enum" => Self::Enum,
            b"eval" => Self::Eval,
            b"exit" | b"die" => Self::Exit,
            b"extends" => Self::Extends,
            b"final" => Self::Final,
            b"finally" => Self::Finally,
            b"fn" => Self::Fn,
            b"for" => Self::For,
            b"foreach" => Self::Foreach,
            b"function" => Self::Function,
            b"global" => Self::Global,
            b"goto" => Self::Goto,
            b"if" => Self::If,
            b"implements" => Self::Implements,
            b"include" => Self::Include,
            b"include_once" => Self::IncludeOnce,
            b"instanceof" => Self::Instanceof,
            b"insteadof" => Self::Insteadof,
            b"interface" => Self::Interface,
            b"isset" => Self::Isset,
            b"list" => Self::List,
            b"match" => Self::Match,
            b"namespace" => Self::Namespace,
            b"new" => Self::New,
            b"or" => Self::Or,
            b"print" => Self::Print,
            b"private" => Self::Private,
            b"protected" => Self::Protected,
            b"public" => Self::Public,
            b"readonly" => Self::Readonly,
            b"require" => Self::Require,
            b"require_once" => Self::RequireOnce,
            b"return" => Self::Return,
            b"static" => Self::Static,
            b"switch" => Self::Switch,
            b"throw" => Self::Throw,
            b"trait" => Self::Trait,
            b"try" => Self::Try,
            b"unset" => Self::Unset,
            b"use" => Self::Use,
            b"var" => Self::Var,
            b"while" => Self::While,
            b"xor" => Self::Xor,
            b"yield" => Self::Yield,
            _ => return None,
        })
    }
}
