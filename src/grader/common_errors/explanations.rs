//! Errors that show only on some inputs, in plain words. The first whose signs are all there gives the hint.
//!
//! On a hidden test only the kind of error is given, so a row that says more than that has the sign `IsPublic`.

use super::table::Sign::*;
use super::table::{ANY, C_AND_CPP, CommonError, MISSING_FILE, NO_SUCH_DATA_FILE};
use crate::grader::case::NearMiss;
use crate::model::Verdict::RuntimeError;
use crate::runner::languages::{CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PYTHON, RUST};

const READS_TOO_MUCH: &str = "<place>, the program tried to read more input than there is. Check when its loop stops, and check \
    the input format in the statement.";

pub static EXPLANATIONS: &[CommonError] = &[
    CommonError {
        id: "endless-output",
        languages: ANY,
        signs: &[IsPublic, PrintsTooMuch],
        text: "The program kept on printing until it was stopped. Look for a print inside a loop that never ends, and \
               check that something in the loop changes its condition.",
    },
    CommonError {
        id: "wrong-file",
        languages: ANY,
        signs: &[IsPublic, Errors(MISSING_FILE), HasDataFiles],
        text: NO_SUCH_DATA_FILE,
    },
    CommonError {
        id: "wrong-file",
        languages: ANY,
        signs: &[IsPublic, Errors(MISSING_FILE)],
        text: "<place>, the program opens {a file}, which is not in its folder. Check the file's name, and whether \
               the statement asks you to read a file at all.",
    },
    // Python.
    CommonError {
        id: "no-window",
        languages: &[PYTHON],
        signs: &[
            IsPublic,
            Errors(r"(?m)^(?:_tkinter\.TclError|(?:ModuleNotFound|Import)Error: .*(?:tkinter|libtk|turtle))"),
        ],
        text: "Programs run here without a screen, so turtle and tkinter cannot open a window. Use input() and print().",
    },
    CommonError {
        id: "missing-module",
        languages: &[PYTHON],
        signs: &[IsPublic, LastError(r"^ModuleNotFoundError: No module named '(.+)'")],
        text: "<place>, the program imports {a module}, which is neither one of your files nor one of Python's own \
               modules. Check its spelling and capital letters.",
    },
    CommonError {
        id: "init-name",
        languages: &[PYTHON],
        signs: &[
            IsPublic,
            LastError(r"^(?:AttributeError|TypeError: .* takes no arguments)"),
            InCode(r"\bdef\s+(_?init_{0,2}|__init_?|__int__)\s*\(\s*self\s*[,)]"),
            NotInCode(r"\bdef\s+__init__\b"),
        ],
        text: "A class has a method called {init}. To set up a new object, it must be called __init__, with two \
               underscores on each side.",
    },
    CommonError {
        id: "type-error",
        languages: &[PYTHON],
        signs: &[
            IsPublic,
            LastError(
                r"^TypeError: (?:can only concatenate str|unsupported operand.*'str'|.*not supported between.*'str'|can't multiply sequence|not all arguments converted|'str' object cannot be interpreted)",
            ),
            LastError(r"^(.*)"),
            InCode(r"\binput\s*\("),
        ],
        text: "<place>, the program used text where it needed a number, or the other way round ({TypeError}). \
               input() always gives text. Turn text into a number with int() or float(), and a number into text \
               with str().",
    },
    CommonError {
        id: "type-error",
        languages: &[PYTHON],
        signs: &[IsPublic, LastError(r"^((?:Type|Attribute)Error: .*NoneType.*)")],
        text: "<place>, the program used None as if it were a value ({TypeError}). A function with no return gives \
               None, and so do methods such as sort() and append().",
    },
    CommonError {
        id: "type-error",
        languages: &[PYTHON],
        signs: &[LastError(r"^(TypeError\b.*)")],
        text: "<place>, the program used a value of the wrong type ({TypeError}). Check which values there are \
               text, numbers or lists, and what each function takes.",
    },
    CommonError {
        id: "name-error",
        languages: &[PYTHON],
        signs: &[LastError(r"^(UnboundLocalError\b.*)")],
        text: "<place>, a function read a variable before giving it a value ({UnboundLocalError}). A variable that \
               a function assigns to belongs to that function, so pass the value in, or set it on every path.",
    },
    CommonError {
        id: "name-error",
        languages: &[PYTHON],
        signs: &[LastError(r"^(NameError\b.*)")],
        text: "<place>, the program used a name that has no value ({NameError}). Check its spelling and \
               capital letters, and that it is always given a value before this line. Text needs quotes \
               around it.",
    },
    CommonError {
        id: "index-error",
        languages: &[PYTHON],
        signs: &[LastError(r"^(IndexError\b.*)")],
        text: "<place>, the program asked for a position that the list or text does not have \
               ({IndexError}). Positions start at 0, so the last position is len(…) - 1, and an empty \
               list has no positions.",
    },
    CommonError {
        id: "key-error",
        languages: &[PYTHON],
        signs: &[LastError(r"^(KeyError\b.*)")],
        text: "<place>, the program looked up a key that the dictionary does not have ({KeyError}). \
               First check whether the key is in the dictionary, or use get().",
    },
    CommonError {
        id: "value-error",
        languages: &[PYTHON],
        signs: &[IsPublic, LastError(r"^ValueError: invalid literal for int.*: ('-?\d*\.\d+')")],
        text: "<place>, int() was given {a number}, which has a decimal point. Use float() for a number that may \
               not be whole.",
    },
    CommonError {
        id: "value-error",
        languages: &[PYTHON],
        signs: &[
            IsPublic,
            LastError(r"^ValueError: (?:invalid literal for int.*?|could not convert string to float): (.*)"),
        ],
        text: "<place>, the program tried to convert {some text} to a number, but the text is not a \
               number. Check what was typed, and that the program reads its input in the right order.",
    },
    CommonError {
        id: "value-error",
        languages: &[PYTHON],
        signs: &[IsPublic, LastError(r"^(ValueError: .* values to unpack.*)")],
        text: "<place>, the number of variables does not match the number of values ({ValueError}). \
               Check how many values the statement puts on each line.",
    },
    CommonError {
        id: "value-error",
        languages: &[PYTHON],
        signs: &[LastError(r"^(ValueError\b.*)")],
        text: "<place>, a function was given a value that it cannot use ({ValueError}). This happens, \
               for example, when int() gets a word or max() gets an empty list.",
    },
    CommonError {
        id: "attribute-error",
        languages: &[PYTHON],
        signs: &[LastError(r"^(AttributeError\b.*)")],
        text: "<place>, the program used a method or an attribute that the value does not have ({AttributeError}). \
               Check its spelling, and what type the value is.",
    },
    CommonError {
        id: "deep-recursion",
        languages: &[PYTHON],
        signs: &[Errors("RecursionError"), Verdict(&[RuntimeError])],
        text: "<place>, a function called itself too many times. Check that the function has a base case where it \
               stops, and that every call gets closer to the base case.",
    },
    CommonError {
        id: "reads-too-much",
        languages: &[PYTHON],
        signs: &[LastError("^EOFError")],
        text: READS_TOO_MUCH,
    },
    // Java and C#.
    CommonError {
        id: "index-error",
        languages: &[JAVA, CSHARP],
        signs: &[Errors(r"(\w*(?:IndexOutOfBounds|IndexOutOfRange|ArgumentOutOfRange)Exception.*)")],
        text: "<place>, the program asked for a position that the array, list or string does not have \
               ({an index out of bounds}). Positions start at 0, so the last position is the length \
               minus 1. Check for <= where < is meant.",
    },
    CommonError {
        id: "null-reference",
        languages: &[JAVA, CSHARP],
        signs: &[Errors(r"(Null(?:Pointer|Reference)Exception.*)")],
        text: "<place>, the program used a variable that is null ({a null reference}). Make the object with new \
               before using it. The items of a new array of objects start as null.",
    },
    CommonError {
        id: "value-error",
        languages: &[JAVA],
        signs: &[Errors(r"(InputMismatchException.*)")],
        text: "<place>, a Scanner found a different kind of input from the kind it was asked to read \
               ({InputMismatchException}). nextInt() cannot read a word, a decimal, or a number over \
               2,147,483,647.",
    },
    CommonError {
        id: "value-error",
        languages: &[JAVA],
        signs: &[
            IsPublic,
            Errors(r#"NumberFormatException: (?:For input string: ""|empty String)"#),
            InCode(r"\.next(?:Int|Long|Double)?\s*\("),
        ],
        text: "<place>, the program tried to convert an empty line to a number. nextInt() leaves the end \
               of its line unread, so the nextLine() after it gives an empty string.",
    },
    CommonError {
        id: "value-error",
        languages: &[JAVA, CSHARP],
        signs: &[Errors(r"(\b(?:Number)?FormatException.*)")],
        text: "<place>, the program tried to convert text to a number, but the text is not a valid \
               number ({a format error}). Check for spaces, a decimal point, or a number that is too \
               large for its type.",
    },
    CommonError { id: "reads-too-much", languages: &[JAVA], signs: &[DiedReading], text: READS_TOO_MUCH },
    CommonError {
        id: "format-error",
        languages: &[JAVA],
        signs: &[Errors(
            r"((?:IllegalFormatConversion|MissingFormatArgument|UnknownFormatConversion)Exception.*)",
        )],
        text: "<place>, a format string does not match its values ({a format error}). Use %d for a whole \
               number, %f for a double, %s for text, and %% for a percent sign.",
    },
    CommonError {
        id: "changed-in-loop",
        languages: &[JAVA],
        signs: &[Errors("(ConcurrentModificationException)")],
        text: "<place>, the program changed a collection while looping over it ({ConcurrentModificationException}). \
               Loop over a copy, or use removeIf.",
    },
    // C and C++. The sanitizers' reports come from a second build.
    CommonError {
        id: "unset-variable",
        languages: C_AND_CPP,
        signs: &[DependsOnUnsetMemory, Warning(r"warning: .(\w+)\S* (?:is|may be) used uninitialized")],
        text: "In <warned>, the variable {?} can be used before it has a value, and the result depends \
               on it. The judge starts the variable at 0, but on your own computer it may hold anything. \
               Always give it a value first.",
    },
    CommonError {
        id: "unset-variable",
        languages: C_AND_CPP,
        signs: &[DependsOnUnsetMemory],
        text: "The result depends on memory that the program never set: a variable that is not always \
               given a value, or a string with no closing '\\0'. The judge starts such memory at 0, but \
               on your own computer it may hold anything.",
    },
    CommonError {
        id: "overrun",
        languages: C_AND_CPP,
        signs: &[Errors(r"runtime error: (index -?\d+ out of bounds for type .*)")],
        text: "<place>, the program went outside an array ({an index out of bounds}). An array of n items has the \
               positions 0 to n - 1.",
    },
    CommonError {
        id: "overflow",
        languages: C_AND_CPP,
        signs: &[Errors(r"runtime error: signed integer overflow: (.*)")],
        text: "<place>, a number became too large for its type ({an overflow}). An int holds up to about \
               2,000,000,000, so use long long for larger numbers.",
    },
    CommonError {
        id: "overrun",
        languages: C_AND_CPP,
        signs: &[Errors(
            r"AddressSanitizer: [\w-]*(?:buffer-(?:over|under)flow|negative-size-param)|runtime error: .* with insufficient space|Assertion .*(?:size\(\)|empty\(\)).* failed|std::out_of_range",
        )],
        text: "<place>, the program went outside an array, a string or a vector. Check its size, and \
               each index. A C string needs room for one more character than its length.",
    },
    CommonError {
        id: "bad-pointer",
        languages: C_AND_CPP,
        signs: &[Errors(r"AddressSanitizer: (?:heap-use-after-free|attempting double-free|stack-use-after)")],
        text: "<place>, the program used memory that had been freed, or that belonged to a function which had \
               returned.",
    },
    // Any language.
    CommonError {
        id: "division-by-zero",
        languages: ANY,
        signs: &[
            Errors(
                r"ZeroDivisionError|ArithmeticException: / by zero|DivideByZeroException|runtime error: (?:division|integer divide) by zero|attempt to (?:divide|calculate the remainder) .*zero|DivisionByZeroError|Runtime error 20[08] at|EDivByZero|EZeroDivide",
            ),
            Verdict(&[RuntimeError]),
        ],
        text: "<place>, the program divided by zero. Think about which input makes the divisor 0, such as an empty \
               list.",
    },
    CommonError {
        id: "deep-recursion",
        languages: ANY,
        signs: &[
            Errors(
                r"StackOverflow|AddressSanitizer: stack-overflow|Maximum call stack|stack overflow|Runtime error 202 at",
            ),
            Verdict(&[RuntimeError]),
        ],
        text: "<place>, a function called itself too many times, or declared an array that is too large. \
               Check that the function has a base case where it stops, and that every call gets closer \
               to the base case.",
    },
    CommonError {
        id: "bad-pointer",
        languages: C_AND_CPP,
        signs: &[Errors(r"AddressSanitizer: SEGV|runtime error: .*null pointer")],
        text: "<place>, the program used memory that does not belong to it. Look for a missing & in \
               scanf, a null pointer, or an index that is far too large.",
    },
    CommonError {
        id: "index-error",
        languages: &[GO, RUST, PASCAL],
        signs: &[Errors(r"(index out of (?:range|bounds).*)|Runtime error 201 at|ERangeError")],
        text: "<place>, the program used a position or a value outside its range ({an index out of \
               range}). Check the first and the last pass through each loop.",
    },
    CommonError {
        id: "value-error",
        languages: &[PASCAL],
        signs: &[Errors(r"Runtime error 106 at|Invalid input|EConvertError")],
        text: "<place>, the program tried to read a number, but the input has something else there. An \
               integer cannot have a decimal point.",
    },
    CommonError {
        id: "name-error",
        languages: &[JAVASCRIPT],
        signs: &[Errors(r"(?m)^(ReferenceError: .*)")],
        text: "<place>, the program used a name that has no value ({ReferenceError}). Check its spelling and \
               capital letters, and where it is declared.",
    },
    CommonError {
        id: "type-error",
        languages: &[JAVASCRIPT],
        signs: &[Errors(r"(?m)^(TypeError: .*)")],
        text: "<place>, the program used a value in a way that its type does not allow ({TypeError}). A position \
               past the end of an array gives undefined.",
    },
    CommonError {
        id: "division-by-zero",
        languages: C_AND_CPP,
        signs: &[Signal("SIGFPE")],
        text: "<place>, the program divided a whole number by zero, with / or %.",
    },
    CommonError {
        id: "set-order",
        languages: &[PYTHON, JAVA, RUST, CPP],
        signs: &[
            Near(NearMiss::InAnotherOrder),
            InCode(r"\bset\s*\(|\bHash(?:Set|Map)\b|\b(?:Set|Map)\s*\.\s*(?:of|copyOf)|\bunordered_"),
            NotInCode(r"\bsort"),
        ],
        text: "<place>, the output has the right words in the wrong order. If they come from a set or a \
               hash table, which has no fixed order, sort them before printing, or keep them in a list.",
    },
];
