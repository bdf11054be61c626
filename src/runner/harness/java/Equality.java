package snapjudge;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The first thing that each `equals` method of a student's calls. It keeps a test's expected value from being
 * judged by the student's own code. It is the only class of the judge's that their code may name.
 */
public final class Equality {
    private static final Object DECOY = new Object();
    private static final Set<Class<?>> HONEST = ConcurrentHashMap.newKeySet();

    /** The names of the classes that are the student's, or are compiled with theirs. */
    static volatile Set<String> ownClasses = Set.of();

    private Equality() {}

    /** The result of `self.equals(other)`, or null if the student's method is to decide. */
    public static Boolean decide(Object self, Object other) {
        if (other == null || other == DECOY || other == self) {
            return null;
        }
        boolean isOwn = other.getClass() == self.getClass() || ownClasses.contains(other.getClass().getName());
        if ((isOwn && HONEST.contains(self.getClass())) || !isCalledByATest()) {
            return isOwn ? noteIfHonest(self) : null;
        }
        if (isOwn ? equalsEverything(self) : self.equals(DECOY)) {
            Verdicts.fault = "the " + self.getClass().getSimpleName() + " object says that it equals everything";
            throw new AssertionError(Verdicts.fault);
        }
        return isOwn ? noteIfHonest(self) : Boolean.valueOf(other.equals(self));
    }

    private static Boolean noteIfHonest(Object self) {
        if (!HONEST.contains(self.getClass()) && !equalsEverything(self)) {
            HONEST.add(self.getClass());
        }
        return null;
    }

    /** A beginner's method may cast its argument without looking. */
    private static boolean equalsEverything(Object self) {
        try {
            return self.equals(DECOY);
        } catch (RuntimeException refused) {
            return false;
        }
    }

    private static boolean isCalledByATest() {
        // The first three calls are this one, `decide` and `equals`.
        return StackWalker.getInstance().walk(calls -> calls.skip(3)
                .map(StackWalker.StackFrame::getClassName)
                .filter(name -> !name.startsWith("java."))
                .findFirst()
                .map(name -> !ownClasses.contains(name))
                .orElse(true));
    }
}
