package snapjudge;

import java.util.NoSuchElementException;

/** Describes an exception that a student's code threw. */
final class Traces {
    private static final int MOST_CALLS = 10;

    private Traces() {}

    /** As the JVM would print it, without the calls below the program's own. */
    static String ownPart(Throwable error) {
        StringBuilder text = new StringBuilder("Exception in thread \"main\" ").append(error).append('\n');
        int calls = 0;
        for (StackTraceElement call : error.getStackTrace()) {
            String owner = call.getClassName();
            if (owner.contains(".reflect.") || owner.startsWith("snapjudge.") || calls++ == MOST_CALLS) {
                break;
            }
            text.append("\tat ").append(call).append('\n');
        }
        return text.toString();
    }

    static boolean askedForInput(Throwable error) {
        return error.getClass() == NoSuchElementException.class && ownPart(error).contains("java.util.Scanner");
    }
}
