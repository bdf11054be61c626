//! Each common error, as data. The first whose signs are all there gives the hint.

use self::Sign::*;
use crate::grader::case::NearMiss;
use crate::model::LanguageId;
use crate::model::Verdict::{self, MemoryLimit, NoAnswer, OutputLimit, RuntimeError, TimeLimit, WrongAnswer};
use crate::runner::languages::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};

/// One way in which an error shows.
pub struct CommonError {
    /// Several ways may share one, and it never changes.
    pub id: &'static str,
    /// Empty for all.
    pub languages: &'static [LanguageId],
    /// The first is a `Refusal` if the error is one that does not compile.
    pub signs: &'static [Sign],
    /// `<input>` and `<output>` stand for where the program may read and write, and `<files>` for its data files.
    /// `<place>` begins a sentence with where it crashed, and `<warned>` is where the compiler found an unset
    /// variable. What is in braces is replaced by the words that a sign has found, if those may be quoted.
    pub text: &'static str,
}

/// Something that is true of a program or of its run. A text is a regular expression, whose group finds the words.
pub enum Sign {
    /// In the words of a compiler that refused the program, or of one that built it.
    Refusal(&'static str),
    Warning(&'static str),
    /// In the source without its comments and strings, or only without its comments.
    InCode(&'static str),
    NotInCode(&'static str),
    InText(&'static str),
    PassesNothing,
    /// The input is one that the student may see.
    IsPublic,
    /// At the beginning or the end of standard error, or on its last line.
    Errors(&'static str),
    LastError(&'static str),
    Signal(&'static str),
    Near(NearMiss),
    DependsOnUnsetMemory,
    HasDataFiles,
    /// It wrote to standard output, where only the output file counts.
    PrintsInPlaceOfTheFile,
    Verdict(&'static [Verdict]),
    /// It had written the right answer when it failed.
    RightAnswer,
    BadStatus,
    PrintsTooMuch,
    Asleep,
    DiedReading,
    NoStandardInput,
    /// It wrote to a file that is not the output file.
    OtherFile,
    EmptyOutputFile,
    NamesNoInputFile,
    PrintsItsPrompt,
}

pub const ANY: &[LanguageId] = &[];
pub const C_AND_CPP: &[LanguageId] = &[C, CPP];

const PYTHON_2: &str = "This is Python 2, but the judge runs Python 3. Change print x to print(x), \
                        raw_input() to input(), xrange to range, long to int, and except E, e to except \
                        E as e.";
const NO_RETURN: &str = r":(\d+):\d+: warning: no return statement in function returning non-void";
const MISSING_RETURN: &str = "The compiler warns at line {?}: no return statement in function returning non-void. On the judge \
    this makes a program crash or hang, even if it works on your computer. Return a value, or make the \
    function void.";
const SEVERAL_NUMBERS: &str =
    r"ValueError: (?:invalid literal for int.*|could not convert string to float): '-?[\d.]+ +-?\d";
/// Beginners close their Scanner and forget their writer, so a `close` says nothing by itself.
const CLOSES_ITS_WRITER: &str =
    r"(?i)\b(?:\w*(?:out|writer)\w*|[bfp]?w)\s*\.\s*close\b|\btry\s*\([^{]*Writer";
const NEWER_CSHARP: &str = "The judge has Mono, whose C# is older than Visual Studio's. Begin with using \
                            System; and any other using that you need, put the code in a class with \
                            static void Main(), and do not use string?, new() or a ! after a value.";
const EMPTY: &str = "The file contains no code. Did you save it before you submitted it?";
const NO_SUCH_FILE: &str = "The program opens {a file}, which is not on the judge. Read <input>, and write <output>, \
                            with no folder before a file's name.";

const OPENS_A_FILE: &str =
    r#"(?:\bf(?:re)?open\s*\(\s*"([^"]+)"\s*,\s*"r|\bifstream\s+\w+\s*[({]\s*"([^"]+)")"#;
pub const NO_SUCH_DATA_FILE: &str = "The program opens {a file}, which is not in its folder. The files there are <files>. Check the \
    name, and put no folder in front of it.";
pub const MISSING_FILE: &str = r"FileNotFoundError: .*directory: '(.+)'|FileNotFoundException: (.+) \(No such|NoSuchFileException: (.+)|Could not find (?:file|a part of the path) .(?:.*/)?([^/]+).|ENOENT: .*open '(.+)'|Runtime error [23] at|EInOutError: File not found";

pub static COMMON_ERRORS: &[CommonError] = &[
    // Programs that do not compile.
    CommonError {
        id: "curly-quotes",
        languages: ANY,
        signs: &[Refusal(""), InCode("([“”‘’„])")],
        text: "The code has a curly quote, {“}, which may have come from a word processor or a web page. \
               In a code editor, replace each curly quote with a straight \" or '.",
    },
    CommonError {
        id: "cpp-in-c",
        languages: &[C],
        signs: &[Refusal(
            r"fatal error: (iostream|fstream|bits/stdc\+\+\.h|iomanip|sstream|vector|string|algorithm|map|set|queue|stack|cstdio|cstdlib|cstring|climits|cmath): No such|unknown type name .using.",
        )],
        text: "This is C++, but its file name ends in .c, so it was compiled as C. Name the file .cpp, or choose C++ \
               as its language.",
    },
    CommonError {
        id: "windows-only",
        languages: C_AND_CPP,
        signs: &[Refusal(r"(?i)fatal error: (stdafx\.h|pch\.h|targetver\.h): No such")],
        text: "{That header} belongs to a Visual Studio project on Windows. Remove its #include line, and include \
               the standard headers that you use.",
    },
    CommonError {
        id: "windows-only",
        languages: C_AND_CPP,
        signs: &[Refusal(
            r"(?i)fatal error: ((?:conio|windows|tchar|dos|io|direct|process|intrin|crtdbg|sdkddkver)\.h): No such",
        )],
        text: "{That header} exists only on Windows, and the judge runs Linux. Remove its #include line, and any \
               getch(), clrscr(), Sleep() or other call that needs it.",
    },
    CommonError {
        id: "windows-only",
        languages: C_AND_CPP,
        signs: &[Refusal(
            r"(?:undefined reference to .|error: .|error: implicit declaration of function .)((?:[fs]?scanf|[fs]?printf|fopen|freopen|gets|strcpy|strcat)_s)\b",
        )],
        text: "{That function} exists only on Windows, and the judge runs Linux. Use the standard function without \
               the _s, such as scanf, fscanf or fopen.",
    },
    CommonError {
        id: "windows-only",
        languages: C_AND_CPP,
        signs: &[Refusal(r"error: (?:unknown type name )?.(__?int64)\b")],
        text: "{That type} exists only on Windows, and the judge runs Linux. Use long long, with %lld.",
    },
    CommonError {
        id: "windows-only",
        languages: C_AND_CPP,
        signs: &[Refusal(
            r"(?:undefined reference to .|error: .|error: implicit declaration of function .)(_?getche?|clrscr|_?kbhit|Sleep|_?itoa|_?strrev|_?strupr|_?strlwr|_abs64)\b",
        )],
        text: "{That function} exists only on Windows, and the judge runs Linux. Remove the call, or use a standard \
               function in its place.",
    },
    CommonError {
        id: "missing-file",
        languages: C_AND_CPP,
        signs: &[Refusal(r"fatal error: (.+): No such file")],
        text: "{A header} is included, but it was not submitted and is not a standard header. Check its \
               spelling, submit it with the program, or remove its #include line.",
    },
    CommonError {
        id: "void-main",
        languages: C_AND_CPP,
        signs: &[Refusal("::main. must return .int")],
        text: "Write int main() in place of void main(), and end it with return 0;",
    },
    CommonError {
        id: "python-2",
        languages: &[PYTHON],
        signs: &[Refusal("Missing parentheses in call to|multiple exception types must be parenthesized")],
        text: PYTHON_2,
    },
    CommonError {
        id: "pasted-session",
        languages: &[PYTHON],
        signs: &[Refusal(""), InCode("(?m)^>>>")],
        text: "This is a copy of Python's interactive window, with its >>> prompts. Put only the code in \
               a new file, and submit that file.",
    },
    CommonError {
        id: "indentation",
        languages: &[PYTHON],
        signs: &[Refusal(r"IndentationError: expected an indented block after .* on (line \d+)")],
        text: "The lines that belong to {a line with a colon} must be indented. Put four more spaces in front of each \
               of them.",
    },
    CommonError {
        id: "indentation",
        languages: &[PYTHON],
        signs: &[Refusal(r"IndentationError: unexpected indent \(.*, (line \d+)\)")],
        text: "There are too many spaces at the start of {one line}. Indent a line further only after a line that \
               ends with a colon, such as an if or a for.",
    },
    CommonError {
        id: "indentation",
        languages: &[PYTHON],
        signs: &[Refusal(r"(?:TabError|IndentationError).*\(.*, (line \d+)\)")],
        text: "The indentation is wrong at {one line}. Lines of one block must begin with exactly the same spaces, \
               and tabs must not be mixed with spaces.",
    },
    CommonError {
        id: "unclosed-quote",
        languages: &[PYTHON],
        signs: &[Refusal(r"(?m)^SyntaxError: (?:unterminated string literal|EOL while scanning)")],
        text: "Some text begins with a quote, but has no quote at its end. Use the same kind of quote at both ends, \
               as in \"Hello\". If the text contains an apostrophe, put double quotes around it.",
    },
    CommonError {
        id: "else-if",
        languages: &[PYTHON],
        signs: &[Refusal(r"(?m)^\s*else\s+if\b")],
        text: "In Python, else if is written as one word: elif.",
    },
    CommonError {
        id: "else-if",
        languages: &[PYTHON],
        signs: &[Refusal(r"(?m)^\s*else\s+[^\s:#].*:\s*$")],
        text: "An else has no condition of its own. Write else: by itself, or use elif with the condition.",
    },
    CommonError {
        id: "missing-colon",
        languages: &[PYTHON],
        signs: &[Refusal(r"(?m)^SyntaxError: expected ':'")],
        text: "A colon is missing. A line that begins with if, elif, else, for, while, def or class must end with a \
               colon, as in if age > 12:",
    },
    CommonError {
        id: "one-equals-sign",
        languages: &[PYTHON],
        signs: &[
            Refusal(r"(?m)^SyntaxError: .*Maybe you meant '=='"),
            Refusal(r"(?m)^\s*(?:if|elif|while)\b"),
        ],
        text: "One equals sign gives a variable a value. To check whether two values are equal, use two, as in \
               if age == 12:",
    },
    CommonError {
        id: "unmatched-bracket",
        languages: &[PYTHON],
        signs: &[Refusal(r"(?m)^SyntaxError: (?:'.' was never closed|unmatched '.'|closing parenthesis)")],
        text: "The brackets do not match. Each opening bracket needs a closing bracket of the same kind, as in \
               int(input()).",
    },
    CommonError {
        id: "missing-module",
        languages: &[JAVA, RUST],
        signs: &[Refusal(
            r"error: package ([a-z]\w*\.[\w.]+) does not exist|(?:unlinked crate|undeclared crate or module|missing crate) `(\w+)`",
        )],
        text: "{A library} is used, but the judge does not have it. Check its spelling, and use only the standard \
               library and your own files.",
    },
    CommonError {
        id: "letter-case",
        languages: &[JAVA],
        signs: &[Refusal("error: package system does not exist")],
        text: "Capital letters matter in Java. Write System with a capital S.",
    },
    CommonError {
        id: "too-large",
        languages: ANY,
        signs: &[Refusal(
            "^error: the compiled program is (over .*)|relocation truncated to fit|relocation overflow",
        )],
        text: "Once it is built, the program is {far over the limit} in size. Look for a huge global array: make it smaller, or give it no \
               starting values, since it begins as zeros anyway.",
    },
    CommonError {
        id: "newer-csharp",
        languages: &[CSHARP],
        signs: &[
            Refusal(""),
            InCode(r"\bConsole\b"),
            NotInCode(r"\busing\s+System\s*;|\bSystem\s*\.\s*Console"),
        ],
        text: NEWER_CSHARP,
    },
    CommonError {
        id: "newer-csharp",
        languages: &[CSHARP],
        signs: &[Refusal(""), InCode(r"\bstring\?|\bnamespace\s+[\w.]+\s*;|=\s*new\s*\(|ReadLine\(\)!")],
        text: NEWER_CSHARP,
    },
    CommonError {
        id: "newer-csharp",
        languages: &[CSHARP],
        signs: &[Refusal(""), InCode(r"\bConsole\b"), NotInCode(r"\bclass\b")],
        text: NEWER_CSHARP,
    },
    CommonError {
        id: "newer-csharp",
        languages: &[CSHARP],
        signs: &[Refusal(r"\((\d+),\d+\): error CS1525: Unexpected symbol `\(', expecting `,', `;', or `='")],
        text: "The judge has Mono, whose C# has no local functions. If line {?} declares a function inside another, move it out into the class.",
    },
    CommonError {
        id: "newer-csharp",
        languages: &[CSHARP],
        signs: &[Refusal(""), InCode(r"\basync\s+[\w.<>]+\s+Main\b|\bcase\b[^:;]*\bwhen\b|\w\s+switch\s*\{")],
        text: "The judge has Mono, whose C# has no async Main, no case with when, and no switch expression. Use a plain \
               static void Main(), and if or a plain switch.",
    },
    CommonError {
        id: "no-main",
        languages: &[GO],
        signs: &[Refusal("requires exactly one main package")],
        text: "Go runs a program only if its files begin with package main. Change the package line.",
    },
    CommonError {
        id: "unused-name",
        languages: &[GO],
        signs: &[Refusal(r"([\w.-]+:\d+):\d+: .*(?:imported and|declared but|declared and) not used")],
        text: "Go refuses a program with an import or a variable that is never used. Remove the unused name at {the line that it names}.",
    },
    CommonError { id: "empty-program", languages: ANY, signs: &[Refusal(""), NotInCode(r"\S")], text: EMPTY },
    CommonError {
        id: "no-main",
        languages: ANY,
        signs: &[Refusal(
            "undefined reference to .main.|^no class has a method `main`|`main` function not found|error CS5001|function main is undeclared",
        )],
        text: "The program has no main function, so there is nothing to start. If you wrote one, check that main \
               is spelt correctly, and that you included the file that contains it.",
    },
    // Programs that answer rightly, and then end badly.
    CommonError {
        id: "void-main",
        languages: &[C],
        signs: &[RightAnswer, BadStatus, InCode(r"\bvoid\s+main\s*\(")],
        text: "The answer to one test was right, but main must return 0. Write int main() in place of void main(), and end it \
               with return 0;",
    },
    CommonError {
        id: "last-input",
        languages: ANY,
        signs: &[RightAnswer, DiedReading],
        text: "The answer to one test was right, but the program then read more input, and there was none. Remove the last \
               input() or nextLine(): nobody is there to press Enter.",
    },
    CommonError {
        id: "last-input",
        languages: ANY,
        signs: &[Near(NearMiss::WithoutFarewell)],
        text: "The answer to one test was right, but the program then asked for a key press, and that \
               prompt counts as output. Remove the last prompt and the read after it: nobody is there to \
               press Enter.",
    },
    CommonError {
        id: "missing-return",
        languages: &[CPP],
        signs: &[Verdict(&[RuntimeError, TimeLimit, MemoryLimit, OutputLimit]), Warning(NO_RETURN)],
        text: MISSING_RETURN,
    },
    CommonError {
        id: "missing-return",
        languages: &[CPP],
        signs: &[PassesNothing, Verdict(&[NoAnswer]), Warning(NO_RETURN)],
        text: MISSING_RETURN,
    },
    CommonError {
        id: "missing-return",
        languages: &[CPP],
        signs: &[RightAnswer, Warning(r":(\d+):\d+: warning: control reaches end of non-void function")],
        text: "The answer to one test was right, but the program then crashed or hung. The compiler \
               warns that the function which ends on line {?} can reach its end without a return. Return \
               a value on every path, or make the function void.",
    },
    CommonError {
        id: "never-ends",
        languages: ANY,
        signs: &[RightAnswer, Verdict(&[TimeLimit])],
        text: "The answer to one test was right, but the program then did not end in time. Remove any sleep, pause or loop that \
               comes after the answer.",
    },
    CommonError {
        id: "bad-ending",
        languages: ANY,
        signs: &[RightAnswer, Verdict(&[RuntimeError])],
        text: "The answer to one test was right, but the program then crashed or ended with a status \
               other than 0. Look at what the program does after the answer, and at any return or exit \
               with a number.",
    },
    // Programs that do not get as far as an answer.
    CommonError {
        id: "browser-script",
        languages: &[JAVASCRIPT],
        signs: &[Errors(r"ReferenceError: (prompt|alert|document|window|readline|print) is not defined")],
        text: "Node runs the program, and has no {such name}. Read the input with require('fs').readFileSync(0, 'utf8'), \
               and print with console.log.",
    },
    CommonError {
        id: "missing-module",
        languages: &[JAVASCRIPT],
        signs: &[Errors(r"Cannot find (?:module|package) '(\w[\w-]*)'")],
        text: "The judge has only Node's own modules, and not {that one}. To read the input, use \
               require('fs').readFileSync(0, 'utf8').",
    },
    CommonError {
        id: "no-php-tag",
        languages: &[PHP],
        signs: &[PassesNothing, NotInCode(r"<\?")],
        text: "PHP prints everything outside its tags, so it printed your code. Begin the file with <?php.",
    },
    CommonError {
        id: "void-main",
        languages: &[C],
        signs: &[BadStatus, InCode(r"\bvoid\s+main\s*\("), NotInCode(r"\bexit\b")],
        text: "The program ends with an exit status other than 0, which counts as a crash. Write int \
               main() in place of void main(), and end it with return 0;",
    },
    CommonError {
        id: "python-2",
        languages: &[PYTHON],
        signs: &[Errors("NameError: name '(?:raw_input|xrange|long|unicode)' is not defined")],
        text: PYTHON_2,
    },
    CommonError {
        id: "missing-module",
        languages: &[PYTHON],
        signs: &[Errors(r"ModuleNotFoundError: No module named '([\w.]+)'")],
        text: "The program imports {a module}, which the judge does not have. If it is your own file, \
               submit it too. Otherwise use only the standard library, or ask your teacher.",
    },
    CommonError {
        id: "missing-module",
        languages: &[PYTHON],
        signs: &[Errors("ImportError: attempted relative import with no known parent package")],
        text: "The main file is run by itself, so it cannot import with a dot. Write from calc import … in place of \
               from .calc import ….",
    },
    CommonError {
        id: "wrong-separator",
        languages: &[PYTHON],
        signs: &[Errors(SEVERAL_NUMBERS), InText(r#"\.split\(\s*["']([,;])"#)],
        text: "The program splits a line at \"{,}\", but the numbers have spaces between them. Leave the brackets of \
               split() empty.",
    },
    CommonError {
        id: "one-number-a-line",
        languages: &[PYTHON],
        signs: &[Errors(SEVERAL_NUMBERS)],
        text: "The program expects one number on each line, but a line of the input holds several. Split \
               the line first, as in a, b = map(int, input().split()).",
    },
    CommonError {
        id: "one-number-a-line",
        languages: &[JAVA],
        signs: &[Errors(r#"NumberFormatException: For input string: "-?[\d.]+ +-?\d"#)],
        text: "The program expects one number on each line, but a line of the input holds several. Split \
               the line first, or read with a Scanner's nextInt() or nextLong().",
    },
    CommonError {
        id: "wrong-file",
        languages: ANY,
        signs: &[Errors(MISSING_FILE), HasDataFiles],
        text: NO_SUCH_DATA_FILE,
    },
    CommonError {
        id: "wrong-file",
        languages: &[PASCAL],
        signs: &[Errors(MISSING_FILE), InText(r"(?i)\bassign(?:file)?\s*\([^,]*,\s*'([^']+)'")],
        text: NO_SUCH_FILE,
    },
    CommonError { id: "wrong-file", languages: ANY, signs: &[Errors(MISSING_FILE)], text: NO_SUCH_FILE },
    CommonError {
        id: "no-console",
        languages: &[JAVA],
        signs: &[Errors("NullPointerException"), InCode(r"System\s*\.\s*console\s*\("), PassesNothing],
        text: "System.console() exists only at a terminal, and is null here. Read with new Scanner(System.in), and \
               print with System.out.println.",
    },
    CommonError {
        id: "wrong-file",
        languages: ANY,
        signs: &[DiedReading, NoStandardInput, NamesNoInputFile, InCode(r"\binput\s*\(|System\s*\.\s*in\b")],
        text: "The program reads standard input, which is empty in this problem. Read <input>, and write <output>.",
    },
    CommonError {
        id: "two-readers",
        languages: &[JAVA],
        signs: &[
            DiedReading,
            InCode(r"(?s)Scanner\s*\(\s*System\s*\.\s*in\b.*Scanner\s*\(\s*System\s*\.\s*in\b"),
        ],
        text: "The program makes more than one Scanner on System.in, and the first Scanner takes all of \
               the input. Make one Scanner, and use it everywhere.",
    },
    CommonError {
        id: "reads-too-much",
        languages: ANY,
        signs: &[DiedReading, PassesNothing],
        text: "The program tried to read more input than there is. Check the input format in the \
               statement: each input() or nextLine() takes a whole line.",
    },
    CommonError {
        id: "deep-recursion",
        languages: &[PYTHON],
        signs: &[Errors("RecursionError"), InCode("setrecursionlimit")],
        text: "A function calls itself too many times. Check that the function has a base case where it \
               stops. If it really must go that deep, use a loop, or a dictionary in place of lru_cache, \
               whose depth Python limits.",
    },
    CommonError {
        id: "deep-recursion",
        languages: &[PYTHON],
        signs: &[Errors("RecursionError: maximum recursion depth")],
        text: "A function calls itself too many times. Check that the function has a base case where it \
               stops; if it really must go that deep, raise the limit with sys.setrecursionlimit.",
    },
    CommonError {
        id: "wrong-file",
        languages: C_AND_CPP,
        signs: &[InText(OPENS_A_FILE), NamesNoInputFile, PassesNothing, HasDataFiles],
        text: NO_SUCH_DATA_FILE,
    },
    CommonError {
        id: "wrong-file",
        languages: C_AND_CPP,
        signs: &[
            InText(OPENS_A_FILE),
            NamesNoInputFile,
            PassesNothing,
            NotInCode(r"#\s*if|is_open|=\s*stdin|\bif\s*\(\s*!?\s*f(?:re)?open"),
            Verdict(&[RuntimeError, NoAnswer, WrongAnswer, TimeLimit]),
        ],
        text: NO_SUCH_FILE,
    },
    CommonError {
        id: "wrong-output-file",
        languages: ANY,
        signs: &[Verdict(&[NoAnswer]), PrintsInPlaceOfTheFile],
        text: "The program printed its answer, but in this problem the judge reads only a file. Write the answer to <output>.",
    },
    CommonError {
        id: "prints-to-errors",
        languages: &[GO],
        signs: &[Verdict(&[NoAnswer]), Errors(r"\S"), InCode(r"(?:^|[^.\w])print(?:ln)?\s*\(")],
        text: "Go's own print and println write to standard error, which looks like normal output in a \
               terminal, but is not checked. Use fmt.Println.",
    },
    CommonError {
        id: "prints-to-errors",
        languages: ANY,
        signs: &[
            Verdict(&[NoAnswer]),
            PassesNothing,
            Errors(r"\S"),
            InCode(r"System\s*\.\s*err\b|\bcerr\b|\bstderr\b|console\.error|Console\.Error|eprintln!"),
        ],
        text: "The program wrote only to standard error, which looks like normal output in a terminal, \
               but is not checked. Write the answer to <output>.",
    },
    CommonError {
        id: "wrong-output-file",
        languages: ANY,
        signs: &[Verdict(&[NoAnswer]), OtherFile],
        text: "The program wrote to {another file}, where the judge does not look. Write the answer to <output>, with \
               no folder before a file's name.",
    },
    CommonError {
        id: "unclosed-writer",
        languages: &[JAVA],
        signs: &[
            Verdict(&[NoAnswer]),
            PassesNothing,
            EmptyOutputFile,
            InCode(r"Writer\b"),
            InCode(r"\.\s*(?:print|write)"),
            NotInCode(CLOSES_ITS_WRITER),
        ],
        text: "The output file was made, but it is empty. A writer keeps its text until it is closed, so call \
               close() on it before the program ends.",
    },
    CommonError {
        id: "unclosed-writer",
        languages: &[JAVA],
        signs: &[
            Verdict(&[NoAnswer]),
            PassesNothing,
            InCode(r"new\s+\w*Writer\s*\(\s*System\s*\.\s*out\s*\)"),
            NotInCode(r"\bflush\b|\btrue\s*\)\s*;|System\s*\.\s*out\s*\.\s*print"),
            NotInCode(CLOSES_ITS_WRITER),
        ],
        text: "The program wrote nothing. A writer keeps its text until it is closed, so call close() or flush() on \
               it before the program ends.",
    },
    CommonError {
        id: "empty-program",
        languages: ANY,
        signs: &[Verdict(&[NoAnswer]), NotInCode(r"\S")],
        text: EMPTY,
    },
    CommonError {
        id: "never-called",
        languages: &[PYTHON],
        signs: &[
            Verdict(&[NoAnswer]),
            InCode(r"(?m)^def\s+(\w+)"),
            NotInCode(r"(?m)^(?:if|for|while|with|try)\b|^[\w.]+\s*\(|^\w[\w., ]*=.*\("),
        ],
        text: "The program defines {a function}, but nothing ever calls a function. Add a line at the \
               end, with no indentation, that calls your function and prints the answer.",
    },
    CommonError {
        id: "never-called",
        languages: &[PYTHON],
        signs: &[Verdict(&[NoAnswer]), InCode(r"(?m)^\s*(main|solve)\s*$")],
        text: "A function is called only with brackets after its name. Write {main}().",
    },
    CommonError {
        id: "never-called",
        languages: &[PYTHON],
        signs: &[Verdict(&[NoAnswer]), InText(r#"__name__\s*==\s*["']_?main_?["']"#)],
        text: "The condition on __name__ is never true. Write \"__main__\" with two underscores on each side.",
    },
    CommonError {
        id: "never-prints",
        languages: &[PYTHON],
        signs: &[Verdict(&[NoAnswer]), NotInCode("print|write|stdout|import")],
        text: "The program never prints anything. A value by itself is shown only in a notebook or in the interactive \
               window, so put it in print().",
    },
    CommonError {
        id: "never-ends",
        languages: ANY,
        signs: &[Asleep, InCode(r"\b(sleep|usleep|sleep_for)\s*\(")],
        text: "The program was still waiting when its time ran out. Remove the call to {sleep}.",
    },
    CommonError {
        id: "windows-only",
        languages: C_AND_CPP,
        signs: &[Verdict(&[WrongAnswer, RuntimeError]), InText(r"(%I64[dui])"), NotInCode(r"#\s*if")],
        text: "{That format} means a long long only on Windows, and the judge runs Linux. Use %lld.",
    },
    CommonError {
        id: "extra-output",
        languages: &[PYTHON],
        signs: &[Verdict(&[WrongAnswer]), PassesNothing, PrintsItsPrompt],
        text: "The prompt in input(), such as \"{Enter a number}\", is printed and counts as part of the \
               answer. Leave the brackets of input() empty.",
    },
    CommonError {
        id: "extra-output",
        languages: ANY,
        signs: &[Near(NearMiss::WithoutPrompts)],
        text: "The answer is there, but in this problem the prompts that a program prints before it \
               reads are checked too. Print only what the statement and the samples show.",
    },
    CommonError {
        id: "late-prompt",
        languages: &[RUST],
        signs: &[
            Verdict(&[WrongAnswer]),
            PassesNothing,
            InText(r#"print!\s*\("[^"{]*[:?>] *"\);[^}]*read_line"#),
            NotInCode("flush"),
        ],
        text: "Rust holds back the text of print! until the line ends, so the prompt comes out after the \
               read, as part of the answer. Call io::stdout().flush() after the prompt, or use println!.",
    },
];
