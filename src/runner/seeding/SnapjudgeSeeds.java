import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Fixes the library's seeds, which Java has no flag for, and then runs the program's own main method. */
public final class SnapjudgeSeeds {
    private SnapjudgeSeeds() {}

    public static void main(java.lang.String[] arguments) throws Throwable {
        setStatic("java.lang.Math$RandomNumberGeneratorHolder", "randomNumberGenerator", new java.util.Random(1));
        setStatic("java.util.Collections", "r", new java.util.Random(2));
        // These decide the order of Set.of and Map.of. Which of them exist depends on the version.
        setStatic("java.util.ImmutableCollections", "SALT", 1);
        setStatic("java.util.ImmutableCollections", "SALT32L", 1L);
        setStatic("java.util.ImmutableCollections", "REVERSE", false);
        try {
            start(Class.forName(java.lang.System.getProperty("snapjudge.main")), arguments);
        } catch (InvocationTargetException wrapped) {
            throw withoutOwnCalls(wrapped.getCause());
        }
    }

    private static void setStatic(java.lang.String owner, java.lang.String name, Object value) {
        try {
            Field field = Class.forName(owner).getDeclaredField(name);
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            Object unsafe = instance.get(null);
            Object base = type.getMethod("staticFieldBase", Field.class).invoke(unsafe, field);
            Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, field);
            Class<?> kind = field.getType().isPrimitive() ? field.getType() : Object.class;
            java.lang.String word = kind.getSimpleName();
            java.lang.String setter = "put" + Character.toUpperCase(word.charAt(0)) + word.substring(1);
            type.getMethod(setter, Object.class, long.class, kind).invoke(unsafe, base, offset, value);
        } catch (ReflectiveOperationException absent) {
            // This version of Java has no such seed, or does not let it be set.
        }
    }

    /** From Java 25, main need not be static, or take arguments. */
    private static void start(Class<?> program, java.lang.String[] arguments) throws ReflectiveOperationException {
        Method main;
        try {
            main = program.getDeclaredMethod("main", java.lang.String[].class);
        } catch (NoSuchMethodException absent) {
            main = program.getDeclaredMethod("main");
        }
        main.setAccessible(true);
        Object instance = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = program.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        main.invoke(instance, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }

    private static Throwable withoutOwnCalls(Throwable error) {
        StackTraceElement[] calls = error.getStackTrace();
        int kept = calls.length;
        while (kept > 0 && calls[kept - 1].getClassName().matches("SnapjudgeSeeds|.*\\.reflect\\..*")) {
            kept--;
        }
        error.setStackTrace(java.util.Arrays.copyOf(calls, kept));
        return error;
    }
}
