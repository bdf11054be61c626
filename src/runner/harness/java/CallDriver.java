package snapjudge;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes one call of a table of calls, and writes what came of it. Its arguments are the program's classes.
 * src/calls/request.rs describes the request, and src/calls/reply.rs reads the reply.
 */
final class CallDriver {
    private final List<Class<?>> classes = new ArrayList<>();
    private final Map<String, Object> variables = new HashMap<>();
    /** For a function that the student has written without `static`. */
    private final Map<Class<?>, Object> instances = new HashMap<>();

    /** The test could not make its call. The key is the reply's member that says why. */
    private static final class CannotCall extends Exception {
        private static final long serialVersionUID = 1;
        final String key;

        CannotCall(String key, String name) {
            super(name);
            this.key = key;
        }
    }

    public static void main(String[] names) throws Exception {
        List<?> request;
        try (InputStream file = new FileInputStream(".call")) {
            request = Json.read(new String(file.readAllBytes(), StandardCharsets.UTF_8));
        }
        CallDriver driver = new CallDriver();
        for (String name : names) {
            driver.classes.add(Class.forName(name, false, CallDriver.class.getClassLoader()));
        }
        try (OutputStream file = new FileOutputStream(".reply")) {
            file.write(Json.write(driver.perform((List<?>) request.get(1))).getBytes(StandardCharsets.UTF_8));
        }
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }

    private Map<String, Object> perform(List<?> steps) {
        PrintStream out = System.out;
        Map<String, Object> reply = new HashMap<>();
        for (int at = 0; at < steps.size(); at++) {
            List<?> step = (List<?>) steps.get(at);
            boolean isLast = at == steps.size() - 1;
            System.setOut(isLast ? out : new PrintStream(new ByteArrayOutputStream()));
            try {
                Object value = evaluate(step.get(2));
                reply.put("returned", isLast ? Values.encode(Values.settled(value), 0) : null);
            } catch (Throwable error) {
                if (isLast || step.get(1).equals("")) {
                    reply = failure(error instanceof InvocationTargetException ? error.getCause() : error);
                    reply.put("early", !isLast);
                    break;
                }
            }
        }
        return reply;
    }

    private static Map<String, Object> failure(Throwable error) {
        Map<String, Object> reply = new HashMap<>();
        if (error instanceof CannotCall) {
            reply.put(((CannotCall) error).key, error.getMessage());
            return reply;
        }
        System.err.print(Traces.ownPart(error));
        List<String> kinds = new ArrayList<>();
        for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass()) {
            kinds.add(kind.getSimpleName());
        }
        reply.put("raised", kinds);
        reply.put("message", error.getMessage() == null ? "" : error.getMessage());
        reply.put("asked", Traces.askedForInput(error));
        return reply;
    }

    private List<Object> evaluateAll(List<?> trees) throws Exception {
        List<Object> values = new ArrayList<>();
        for (Object tree : trees) {
            values.add(evaluate(tree));
        }
        return values;
    }

    private Object evaluate(Object node) throws Exception {
        List<?> tree = (List<?>) node;
        String kind = (String) tree.get(0);
        List<?> parts = tree.subList(1, tree.size());
        String text = parts.isEmpty() ? "" : parts.get(0).toString();
        switch (kind) {
            case "none":
                return null;
            case "bool":
                return Boolean.valueOf(text);
            case "int":
                BigInteger whole = new BigInteger(text);
                if (whole.bitLength() < 32) {
                    return whole.intValue();
                }
                return whole.bitLength() < 64 ? (Object) whole.longValue() : whole;
            case "float":
                return Double.valueOf(text);
            case "str":
                return text;
            case "name":
                return named(text);
            case "attribute":
                return field(Values.settled(evaluate(parts.get(0))), (String) parts.get(1));
            case "index":
                return item(Values.settled(evaluate(parts.get(0))), evaluate(parts.get(1)));
            case "assign":
                variables.put(text, evaluate(parts.get(1)));
                return null;
            case "call":
                return call((List<?>) parts.get(0), parts.subList(1, parts.size()));
            default:
                return new Values.Literal(kind, evaluateAll(parts));
        }
    }

    private Class<?> classNamed(String name) {
        for (Class<?> own : classes) {
            if (own.getSimpleName().equals(name)) {
                return own;
            }
        }
        return null;
    }

    private Object named(String name) throws Exception {
        if (variables.containsKey(name)) {
            return variables.get(name);
        }
        if (classNamed(name) != null) {
            return classNamed(name);
        }
        for (Class<?> own : classes) {
            for (Field field : own.getDeclaredFields()) {
                if (field.getName().equals(name) && Modifier.isStatic(field.getModifiers())) {
                    return field(own, name);
                }
            }
        }
        throw new CannotCall("missing", name);
    }

    private static Object field(Object owner, String name) throws Exception {
        for (Class<?> kind = owner instanceof Class ? (Class<?>) owner : owner.getClass(); kind != null; kind = kind.getSuperclass()) {
            for (Field field : kind.getDeclaredFields()) {
                if (field.getName().equals(name) && field.trySetAccessible()) {
                    return field.get(owner);
                }
            }
        }
        throw new CannotCall("missing", name);
    }

    private static Object item(Object whole, Object key) {
        if (whole instanceof Map) {
            return ((Map<?, ?>) whole).get(key);
        }
        List<Object> items = Values.itemsOf(whole instanceof String ? ((String) whole).toCharArray() : whole);
        int index = (Integer) key;
        return items.get(index < 0 ? items.size() + index : index);
    }

    private Object call(List<?> callee, List<?> trees) throws Exception {
        String name = callee.get(callee.size() - 1).toString();
        Object owner = callee.get(0).equals("attribute") ? Values.settled(evaluate(callee.get(1))) : null;
        List<Object> values = evaluateAll(trees);
        List<Executable> candidates = new ArrayList<>();
        if (callee.get(0).equals("attribute")) {
            addMethods(owner instanceof Class ? (Class<?>) owner : owner.getClass(), name, candidates);
        } else if (classNamed(name) != null) {
            candidates.addAll(Arrays.asList(classNamed(name).getDeclaredConstructors()));
        } else {
            for (Class<?> own : classes) {
                addMethods(own, name, candidates);
            }
            candidates.removeIf(method -> !classes.contains(method.getDeclaringClass()));
        }
        if (candidates.isEmpty()) {
            return builtIn(name, owner == null && values.size() == 1 ? values : null);
        }
        Executable best = null;
        int bestLikeness = -1;
        for (Executable candidate : candidates) {
            int likeness = arguments(candidate, values) == null ? -1 : likeness(candidate, values);
            if (likeness > bestLikeness) {
                best = candidate;
                bestLikeness = likeness;
            }
        }
        if (best == null) {
            throw new CannotCall("wrong_arguments", name);
        }
        return invoke(best, owner, arguments(best, values));
    }

    /** A library's own classes may be closed, so their methods are also taken from their interfaces. */
    private static void addMethods(Class<?> kind, String name, List<Executable> found) {
        if (kind == null) {
            return;
        }
        for (Method method : kind.getDeclaredMethods()) {
            if (method.getName().equals(name) && method.trySetAccessible()) {
                found.add(method);
            }
        }
        addMethods(kind.getSuperclass(), name, found);
        for (Class<?> implemented : kind.getInterfaces()) {
            addMethods(implemented, name, found);
        }
    }

    /** Null if the values do not fit. */
    private static Object[] arguments(Executable target, List<Object> given) throws ReflectiveOperationException {
        Type[] types = target.getGenericParameterTypes();
        List<Object> values = new ArrayList<>(given);
        int fixed = types.length - 1;
        if (target.isVarArgs() && given.size() >= fixed && (given.size() != types.length || Values.fit(given.get(fixed), types[fixed]) == Values.UNFIT)) {
            values = new ArrayList<>(given.subList(0, fixed));
            values.add(new Values.Literal("list", given.subList(fixed, given.size())));
        }
        if (values.size() != types.length || types.length != target.getParameterCount()) {
            return null;
        }
        Object[] arguments = new Object[types.length];
        for (int at = 0; at < types.length; at++) {
            arguments[at] = Values.fit(values.get(at), types[at]);
        }
        return Arrays.asList(arguments).contains(Values.UNFIT) ? null : arguments;
    }

    /** Prefers `int` to `double` for a whole number, as the compiler would, and a static method to another. */
    private static int likeness(Executable target, List<Object> values) {
        int likeness = Modifier.isStatic(target.getModifiers()) ? 1 : 0;
        for (int at = 0; at < Math.min(values.size(), target.getParameterCount()); at++) {
            String wanted = target.getParameterTypes()[at].getSimpleName();
            String given = values.get(at) == null ? "" : values.get(at).getClass().getSimpleName();
            boolean isSame = given.regionMatches(true, 0, wanted, 0, wanted.length());
            likeness += isSame ? 4 : wanted.equals("long") ? 2 : 0;
        }
        return likeness;
    }

    private Object invoke(Executable target, Object owner, Object[] arguments) throws Exception {
        target.setAccessible(true);
        if (target instanceof Constructor) {
            return ((Constructor<?>) target).newInstance(arguments);
        }
        Class<?> kind = target.getDeclaringClass();
        boolean needsAnInstance = !Modifier.isStatic(target.getModifiers()) && !kind.isInstance(owner);
        if (needsAnInstance && !instances.containsKey(kind)) {
            Constructor<?> constructor = kind.getDeclaredConstructor();
            constructor.setAccessible(true);
            instances.put(kind, constructor.newInstance());
        }
        return ((Method) target).invoke(needsAnInstance ? instances.get(kind) : owner, arguments);
    }

    private static Object builtIn(String name, List<Object> one) throws Exception {
        Object value = one == null ? null : Values.settled(one.get(0));
        switch (one == null ? "" : name) {
            case "str":
                return String.valueOf(value);
            case "print":
                System.out.println(value);
                return null;
            case "len":
                int count = value instanceof String ? ((String) value).length() : Values.itemsOf(value).size();
                return value instanceof Map ? count / 2 : count;
            default:
                throw new CannotCall("missing", name);
        }
    }
}
