package snapjudge;

/** Lets a repaired test fail in a way that no `catch` can undo. A student's code may not name this class. */
public final class Verdicts {
    /** Why the running test has failed, whatever it does next. */
    static volatile String fault;

    private Verdicts() {}

    /** Throws any exception, checked or not, from a method that does not declare it. */
    @SuppressWarnings("unchecked")
    public static <T extends Throwable> Error rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }

    public static Error doesNotCompile(String message) {
        fault = fault == null ? message : fault;
        return new LinkageError(message);
    }
}
