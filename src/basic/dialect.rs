//! The dialects of BASIC, as data.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cpu::basic::{AfterOverflow, EmptyLoop, Kind, Notation, Rounding};

/// A dialect's rules for resolving variable names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scoping {
    /// There are no procedures. `A`, `A$` and `A()` are three variables.
    Global,
    /// Names resolve as in `Global`, but a procedure has its own variables unless they are SHARED.
    Local,
    /// A procedure sees every variable that its LOCAL ones do not hide, and DIM makes a global one.
    /// A name has one type, and an array must be declared.
    Declared,
}

/// How a NEXT finds its FOR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loops {
    /// Loops are matched at run time on a stack. A bare NEXT continues the innermost running loop.
    Stacked,
    /// Loops are matched on a run-time stack, but each FOR must have its own NEXT in the source.
    Paired,
    /// Loops are matched at compile time, as nested blocks in the source.
    Nested,
}

/// What RND does with its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Random {
    Fraction,
    /// `RND(0)` gives the last fraction again.
    ZeroRepeats,
    /// `RND(6)` gives a whole number from 1 to 6.
    UpTo,
}

/// One way to read and run a listing. Lists of words are separated by spaces.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The dialect's name for `--dialect`.
    pub name: &'static str,
    /// Whether keywords may be run together with names, as in `FORI=ATOB`.
    pub is_crunched: bool,
    /// Whether every line has a number, and they run in that order.
    pub needs_numbers: bool,
    /// How many leading characters of a variable's name are significant.
    pub significant: usize,
    /// The value of a true comparison. Where it is 1, NOT is logical and not bitwise.
    pub truth: i32,
    /// The operators from lowest to highest precedence. `NEG` is unary minus. An unlisted prefix
    /// operator binds tightest.
    pub precedence: &'static [&'static str],
    /// The type of the `%` suffix, and the type in which AND, OR and `\` work.
    pub integer: Kind,
    /// The type of the `&` suffix. AND, OR and `\` use it if an operand is wider than `integer`.
    pub long: Option<Kind>,
    /// The type of `!`, and of a name with no suffix.
    pub float: Kind,
    /// Whether sums and products of integers are floats, and so cannot overflow.
    pub widens_integers: bool,
    pub after_overflow: AfterOverflow,
    pub rounding: Rounding,
    pub scoping: Scoping,
    pub loops: Loops,
    pub empty_loop: EmptyLoop,
    /// Whether FOR assigns the start value to its variable before evaluating the limit.
    pub starts_before_limit: bool,
    /// Whether the dialect accepts what Microsoft's BASICs refuse: a stray ENDIF, an extra bracket
    /// after a condition, `ASC("")`, and the wrong number of answers to INPUT.
    pub is_lenient: bool,
    /// Whether a statement may follow a condition with no THEN.
    pub may_lack_then: bool,
    /// Whether `ELSE IF` is `ELSEIF`.
    pub joins_else_if: bool,
    /// Whether DATA may hold expressions of constants.
    pub computes_data: bool,
    /// Whether a string's small letters stand for capitals, and its capitals for shifted letters.
    pub swaps_case: bool,
    /// Whether OPEN takes a file's number and a device's, as in `OPEN 1,0`.
    pub opens_devices: bool,
    /// The keyword that includes another file, if the dialect has one.
    pub include: Option<&'static str>,
    pub notation: Notation,
    /// The columns of a print zone. With 0, a comma prints a tab.
    pub zone: u32,
    pub random: Random,
    /// The milliseconds in one unit of TIMER.
    pub timer_unit: i32,
    pub statements: &'static [&'static str],
    pub functions: &'static [&'static str],
    /// The statements that do nothing here: drawing, sound, colour and printers.
    pub ignored: &'static [&'static str],
    /// The statements and functions that are an error when they are reached.
    pub unsupported: &'static [&'static str],
}

const STATEMENTS: &str = "CLOSE DATA DIM END FOR GOSUB GOTO IF INPUT LET NEXT ON OPEN POKE PRINT \
    READ RESTORE RETURN RUN";
const FUNCTIONS: &str = "ABS ASC ATN CHR$ COS EXP INT LEFT$ LEN LOG MID$ PEEK POS RIGHT$ RND SGN \
    SIN SQR STR$ TAN VAL";
/// The statements that all of Microsoft's BASICs add to the common set.
const EARLY_STATEMENTS: &str = "DEF STOP";
/// The statements added by all of Microsoft's BASICs except Commodore's.
const LATER_STATEMENTS: &str = "CLEAR DEFDBL DEFINT DEFSNG DEFSTR ELSE ERROR LINE MID$ RESUME";
const LATER_FUNCTIONS: &str = "CDBL CINT CSNG EOF ERR FIX FRE INKEY$ INSTR STRING$ TIME$";
/// The statements added by GW-BASIC and QuickBASIC.
const PC_STATEMENTS: &str = "COMMON ERASE OPTION SWAP SYSTEM WEND WHILE WRITE";
const PC_FUNCTIONS: &str = "CSRLIN DATE$ HEX$ INPUT$ OCT$ SPACE$ TIMER";
const PC_IGNORED: &str = "BEEP CHDIR CIRCLE CLS COLOR DRAW KEY LOCATE LPRINT NOISE OUT PAINT PALETTE \
    PCOPY PLAY PRESET PSET RANDOMIZE RESET SCREEN SOUND TIME$ TIMER TROFF TRON VIEW WAIT WIDTH WINDOW";
/// The statements for windows and pacing that QuickBASIC listings gain when they are moved to QB64.
const QB64_IGNORED: &str =
    "_AUTODISPLAY _DELAY _DISPLAY _FONT _FULLSCREEN _ICON _LIMIT _PUTIMAGE _SCREENMOVE _TITLE";
const PC_UNSUPPORTED: &str = "BLOAD BSAVE CHAIN CVD CVI CVS ENVIRON$ ERL FIELD FILES INP KILL LOF LSET \
    MKD$ MKI$ MKS$ POINT RSET SCREEN SHELL STICK STRIG USR VARPTR VARPTR$";

const MICROSOFT_PRECEDENCE: &[&str] = &[
    "IMP",
    "EQV",
    "XOR",
    "OR",
    "AND",
    "NOT",
    "= <> < > <= >=",
    "+ -",
    "MOD",
    "\\",
    "* /",
    "NEG",
    "^",
];
const EARLY_PRECEDENCE: &[&str] = &["OR", "AND", "NOT", "= <> < > <= >=", "+ -", "* /", "NEG", "^"];

/// GW-BASIC, BASICA and MBASIC 5.
const MICROSOFT: Dialect = Dialect {
    name: "microsoft",
    is_crunched: false,
    needs_numbers: true,
    significant: usize::MAX,
    truth: -1,
    precedence: MICROSOFT_PRECEDENCE,
    integer: Kind::Int16,
    long: None,
    float: Kind::Single,
    widens_integers: true,
    after_overflow: AfterOverflow::GoesOn,
    rounding: Rounding::HALF_AWAY,
    scoping: Scoping::Global,
    loops: Loops::Paired,
    empty_loop: EmptyLoop::IsSkipped,
    starts_before_limit: false,
    is_lenient: false,
    may_lack_then: false,
    joins_else_if: false,
    computes_data: false,
    swaps_case: false,
    opens_devices: false,
    include: None,
    notation: Notation::Microsoft,
    zone: 14,
    random: Random::ZeroRepeats,
    timer_unit: 1000,
    statements: &[STATEMENTS, EARLY_STATEMENTS, LATER_STATEMENTS, PC_STATEMENTS, "GET PUT"],
    functions: &[FUNCTIONS, LATER_FUNCTIONS, PC_FUNCTIONS],
    ignored: &[PC_IGNORED],
    unsupported: &[PC_UNSUPPORTED, "CALL LIST LOAD SAVE"],
};

/// [`MICROSOFT`] with keywords run together with names, as MBASIC 4 allowed.
const MICROSOFT_CRUNCHED: Dialect = Dialect { is_crunched: true, ..MICROSOFT };

/// Level II BASIC, with the SOUND of the later models.
const TRS_80: Dialect = Dialect {
    name: "trs-80",
    is_crunched: true,
    significant: 2,
    precedence: EARLY_PRECEDENCE,
    after_overflow: AfterOverflow::Stops,
    rounding: Rounding::DOWN,
    loops: Loops::Stacked,
    empty_loop: EmptyLoop::RunsOnce,
    starts_before_limit: true,
    zone: 16,
    random: Random::UpTo,
    may_lack_then: true,
    statements: &[STATEMENTS, EARLY_STATEMENTS, LATER_STATEMENTS],
    functions: &[FUNCTIONS, LATER_FUNCTIONS, "MEM"],
    ignored: &["CLS LPRINT OUT RANDOM RESET SET SOUND TROFF TRON"],
    unsupported: &["CLOAD CSAVE ERL INP POINT SYSTEM USR VARPTR"],
    ..MICROSOFT
};

/// BASIC 2.0 of the PET, the VIC-20 and the C64.
const COMMODORE: Dialect = Dialect {
    name: "commodore",
    float: Kind::Float40,
    notation: Notation::Commodore,
    zone: 10,
    may_lack_then: false,
    opens_devices: true,
    random: Random::Fraction,
    statements: &[STATEMENTS, EARLY_STATEMENTS, "CLR GET SYS WAIT"],
    timer_unit: 17,
    functions: &[FUNCTIONS, "FRE TI"],
    ignored: &["CMD"],
    unsupported: &["LIST LOAD SAVE USR VERIFY"],
    ..TRS_80
};

/// [`COMMODORE`] as VICE's `petcat` lists it: the letter with code 65 is written as `a`.
pub const PETCAT: Dialect = Dialect { swaps_case: true, ..COMMODORE };

/// QuickBASIC 4.5 and QBasic.
const QUICKBASIC: Dialect = Dialect {
    name: "quickbasic",
    needs_numbers: false,
    long: Some(Kind::Int32),
    widens_integers: false,
    after_overflow: AfterOverflow::Stops,
    rounding: Rounding::HALF_EVEN,
    scoping: Scoping::Local,
    loops: Loops::Nested,
    include: Some("$INCLUDE"),
    statements: &[
        STATEMENTS,
        EARLY_STATEMENTS,
        LATER_STATEMENTS,
        PC_STATEMENTS,
        "CALL CASE CONST DECLARE DEFLNG DO ELSEIF ENDIF EXIT FUNCTION GET LOOP PUT REDIM SELECT \
         SHARED SLEEP STATIC SUB TYPE",
    ],
    functions: &[
        FUNCTIONS,
        LATER_FUNCTIONS,
        PC_FUNCTIONS,
        "CLNG COMMAND$ FREEFILE LBOUND LCASE$ LTRIM$ RTRIM$ UBOUND UCASE$",
    ],
    ignored: &[PC_IGNORED, QB64_IGNORED],
    unsupported: &[PC_UNSUPPORTED, "$INCLUDE CVL MKL$ SADD SEEK VARSEG"],
    ..MICROSOFT
};

/// MMBasic 5, of the Maximite, the PicoMite and MMB4L.
const MMBASIC: Dialect = Dialect {
    name: "mmbasic",
    is_crunched: false,
    needs_numbers: false,
    significant: usize::MAX,
    truth: 1,
    precedence: &["AND OR XOR", "=", "<> < > <= >=", "<< >>", "+ -", "* / \\ MOD", "^"],
    integer: Kind::Int64,
    long: None,
    float: Kind::Double,
    widens_integers: false,
    after_overflow: AfterOverflow::Stops,
    rounding: Rounding::HALF_AWAY,
    scoping: Scoping::Declared,
    loops: Loops::Nested,
    empty_loop: EmptyLoop::IsSkipped,
    starts_before_limit: true,
    is_lenient: true,
    may_lack_then: false,
    joins_else_if: true,
    computes_data: true,
    swaps_case: false,
    opens_devices: false,
    include: Some("#INCLUDE"),
    notation: Notation::MmBasic,
    zone: 0,
    random: Random::Fraction,
    timer_unit: 1,
    statements: &[
        STATEMENTS,
        "CASE CAT CLEAR CONST CONTINUE CSUB DEFINEFONT DO ELSE ELSEIF ENDIF ERASE ERROR EXIT \
         FUNCTION INC LINE LOCAL LOOP MID$ OPTION PAUSE QUIT SELECT STATIC SUB TEXT TIMER WEND WHILE",
    ],
    functions: &[
        FUNCTIONS,
        "BIN$ BOUND CHOICE CINT DATE$ EOF FIX HEX$ INKEY$ INSTR INV LCASE$ MAX MIN MM.CMDLINE$ \
         MM.DEVICE$ MM.ERRNO MM.HRES MM.VRES OCT$ PI RGB SPACE$ STRING$ TIME$ TIMER UCASE$",
    ],
    ignored: &[
        "ARC BACKLIGHT BLIT BOX CIRCLE CLS COLOR COLOUR CONSOLE CURSOR FONT FRAMEBUFFER GUI \
        GRAPHICS IMAGE LOAD MODE PAGE PIXEL PLAY POLYGON RANDOMIZE RBOX SPRITE TILE TRIANGLE TURTLE",
    ],
    unsupported: &[
        "#INCLUDE CALL CWD$ EVAL EXECUTE FIELD$ FORMAT$ KEYDOWN KILL LONGSTRING MATH MEMORY \
        MM.INFO MM.INFO$ MOUSE PIN PIXEL PORT SEEK SETPIN SETTICK SORT TOUCH",
    ],
};

/// All dialects. Of those that fit a listing equally well, the first is chosen.
pub const DIALECTS: [&Dialect; 6] =
    [&MICROSOFT_CRUNCHED, &MICROSOFT, &TRS_80, &COMMODORE, &QUICKBASIC, &MMBASIC];

impl Dialect {
    /// The names that `--dialect` takes.
    pub const NAMES: [&str; 5] =
        [MICROSOFT.name, QUICKBASIC.name, MMBASIC.name, TRS_80.name, COMMODORE.name];

    /// Whether `--dialect NAME` covers this dialect. `microsoft` covers all of that family with
    /// line numbers.
    pub fn answers_to(&self, name: &str) -> bool {
        name == self.name || name == MICROSOFT.name && self.needs_numbers
    }
}

/// The keywords that appear inside a statement, and cannot be variable names.
const CONNECTIVES: [&str; 6] = ["THEN", "ELSE", "TO", "STEP", "GOTO", "GOSUB"];

/// A dialect, with its words ready to be looked up.
#[derive(Clone, Debug)]
pub struct Language {
    pub dialect: Dialect,
    /// Whether a bare NEXT must match the same FOR in the source as on the run-time stack, because
    /// the candidate dialects match loops differently.
    pub doubts_bare_next: bool,
    /// Whether an overflow may be no error, because the candidate dialects have other integers.
    pub doubts_range: bool,
    pub statements: FxHashSet<&'static str>,
    pub functions: FxHashSet<&'static str>,
    pub ignored: FxHashSet<&'static str>,
    pub unsupported: FxHashSet<&'static str>,
    /// The words that can start a statement, including the ignored and unsupported ones.
    pub verbs: FxHashSet<&'static str>,
    /// The words that cannot be names.
    pub reserved: FxHashSet<&'static str>,
    /// How tightly each operator binds.
    pub levels: FxHashMap<&'static str, usize>,
    /// Every keyword under its first letter, the longest first.
    keywords: [Vec<&'static str>; 26],
}

impl Language {
    pub fn new(dialect: &Dialect) -> Self {
        let words = |lists: &[&'static str]| -> FxHashSet<&'static str> {
            lists.iter().flat_map(|list| list.split_whitespace()).collect()
        };
        let Dialect { statements, functions, ignored, unsupported, precedence, .. } = *dialect;
        let others: &[&str] = &["THEN TO STEP FN REM TAB( SPC( USING"];
        let lists = [statements, functions, ignored, unsupported, precedence, others];
        let mut all = Vec::from_iter(words(&lists.concat()));
        // TI is a built-in variable and NEG our name for unary minus, so neither is a keyword.
        all.retain(|word| !["NEG", "TI"].contains(word));
        all.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let under = |index: usize| {
            let letter = char::from(b'A' + index as u8);
            all.iter().copied().filter(|word| word.starts_with(letter)).collect()
        };
        let level =
            |(level, all): (usize, &&'static str)| all.split(' ').map(move |sign| (sign, level));
        let levels: FxHashMap<_, _> = precedence.iter().enumerate().flat_map(level).collect();
        let is_reserved = |word: &&str| dialect.is_crunched || levels.contains_key(word);
        Self {
            verbs: words(&[statements, ignored, unsupported].concat()),
            reserved: all.iter().copied().filter(is_reserved).chain(CONNECTIVES).collect(),
            levels,
            dialect: *dialect,
            doubts_bare_next: false,
            doubts_range: false,
            statements: words(statements),
            functions: words(functions),
            ignored: words(ignored),
            unsupported: words(unsupported),
            keywords: std::array::from_fn(under),
        }
    }

    /// This language, made to stop at run time wherever `rival` would give another result.
    pub fn doubting(mut self, rival: &Dialect) -> Self {
        let dialect = &mut self.dialect;
        dialect.rounding.0 |= rival.rounding.0;
        if dialect.empty_loop != rival.empty_loop {
            dialect.empty_loop = EmptyLoop::IsDoubtful;
        }
        if dialect.after_overflow != rival.after_overflow {
            dialect.after_overflow = AfterOverflow::IsDoubtful;
        }
        self.doubts_range |= (dialect.integer, dialect.long) != (rival.integer, rival.long);
        self.doubts_bare_next |= dialect.loops == Loops::Paired && rival.loops == Loops::Stacked;
        self
    }

    /// The longest keyword that a text starts with, in either case.
    pub fn keyword_at(&self, text: &[u8]) -> Option<&'static str> {
        let letter = text.first()?.to_ascii_uppercase().wrapping_sub(b'A');
        let starts = |word: &&str| {
            text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
        };
        let keyword = self.keywords.get(usize::from(letter))?.iter().copied().find(starts)?;
        Some(keyword.trim_end_matches('('))
    }
}
