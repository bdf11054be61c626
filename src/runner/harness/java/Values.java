package snapjudge;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns the values in a table of calls into a method's arguments, and its result into JSON. */
final class Values {
    /** A value cannot be given for a parameter of that type. */
    static final Object UNFIT = new Object();

    private static final int MOST_DEPTH = 100;

    private Values() {}

    static Object fit(Object value, Type type) throws ReflectiveOperationException {
        Class<?> raw = erased(type);
        if (value == null) {
            return raw.isPrimitive() ? UNFIT : null;
        }
        if (value instanceof Boolean) {
            return raw == boolean.class || raw.isInstance(value) ? value : UNFIT;
        }
        if (value instanceof Number) {
            return fitNumber((Number) value, raw);
        }
        if (value instanceof Literal) {
            return fitCollection((Literal) value, type, raw);
        }
        if (value instanceof String && !raw.isInstance(value)) {
            return fitText((String) value, raw);
        }
        boolean isAChar = value instanceof Character && raw == char.class;
        return isAChar || raw.isInstance(value) ? value : UNFIT;
    }

    /** A list, set or dictionary as it was written, which becomes whatever its parameter is. */
    static final class Literal {
        final String kind;
        final List<Object> items;
        /** What it last became, so that a variable shows a change that a method has made. */
        Object made;

        Literal(String kind, List<Object> items) {
            this.kind = kind;
            this.items = items;
        }
    }

    /** A value as it is when no parameter says otherwise. */
    static Object settled(Object value) throws ReflectiveOperationException {
        return value instanceof Literal ? fit(value, Object.class) : value;
    }

    private static Class<?> erased(Type type) {
        if (type instanceof ParameterizedType) {
            return erased(((ParameterizedType) type).getRawType());
        }
        if (type instanceof Class) {
            return (Class<?>) type;
        }
        return type.getTypeName().endsWith("[]") ? Comparable[].class : Object.class;
    }

    private static Object fitNumber(Number number, Class<?> raw) {
        boolean isWhole = !(number instanceof Double || number instanceof Float || number instanceof BigDecimal);
        int bits = isWhole ? new BigInteger(number.toString()).bitLength() : Integer.MAX_VALUE;
        switch (raw.getSimpleName()) {
            case "byte":
            case "Byte":
                return bits < 8 ? (Object) number.byteValue() : UNFIT;
            case "short":
            case "Short":
                return bits < 16 ? (Object) number.shortValue() : UNFIT;
            case "int":
            case "Integer":
                return bits < 32 ? (Object) number.intValue() : UNFIT;
            case "long":
            case "Long":
                return bits < 64 ? (Object) number.longValue() : UNFIT;
            case "float":
            case "Float":
                return number.floatValue();
            case "double":
            case "Double":
                return number.doubleValue();
            case "BigInteger":
                return isWhole ? new BigInteger(number.toString()) : UNFIT;
            case "BigDecimal":
                return new BigDecimal(number.toString());
            default:
                return raw.isInstance(number) ? number : UNFIT;
        }
    }

    private static Object fitText(String text, Class<?> raw) {
        if ((raw == char.class || raw == Character.class) && text.length() == 1) {
            return text.charAt(0);
        }
        for (Object constant : raw.isEnum() ? raw.getEnumConstants() : new Object[0]) {
            if (((Enum<?>) constant).name().equals(text)) {
                return constant;
            }
        }
        return raw == char[].class ? text.toCharArray() : UNFIT;
    }

    private static Object fitCollection(Literal literal, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (raw.isInstance(literal.made)) {
            return literal.made;
        }
        boolean isAMap = literal.kind.equals("dict");
        Type[] inner = type instanceof ParameterizedType
                ? ((ParameterizedType) type).getActualTypeArguments()
                : new Type[] {raw.isArray() ? raw.getComponentType() : Object.class};
        List<Object> items = new ArrayList<>();
        for (Object item : literal.items) {
            items.add(fit(item, inner[items.size() % inner.length]));
        }
        if (items.contains(UNFIT)) {
            return UNFIT;
        }
        Object made = raw.isArray() && !isAMap ? Array.newInstance(raw.getComponentType(), items.size()) : empty(literal, raw);
        if (made == UNFIT) {
            return UNFIT;
        }
        fill(made, items);
        literal.made = made;
        return made;
    }

    private static Object empty(Literal literal, Class<?> raw) throws ReflectiveOperationException {
        boolean isAMap = literal.kind.equals("dict");
        List<Object> usual = isAMap
                ? Arrays.asList(new LinkedHashMap<>(), new java.util.TreeMap<>())
                : Arrays.asList(new ArrayList<>(), new LinkedHashSet<>(), new ArrayDeque<>(), new java.util.TreeSet<>());
        for (Object candidate : usual.subList(literal.kind.equals("set") ? 1 : 0, usual.size())) {
            if (raw.isInstance(candidate)) {
                return candidate;
            }
        }
        boolean isOfItsKind = (isAMap ? Map.class : Collection.class).isAssignableFrom(raw);
        return isOfItsKind && !Modifier.isAbstract(raw.getModifiers()) ? raw.getConstructor().newInstance() : UNFIT;
    }

    @SuppressWarnings("unchecked")
    private static void fill(Object made, List<Object> items) {
        for (int at = 0; at < items.size(); at++) {
            if (made instanceof Map) {
                ((Map<Object, Object>) made).put(items.get(at), items.get(++at));
            } else if (made instanceof Collection) {
                ((Collection<Object>) made).add(items.get(at));
            } else {
                Array.set(made, at, items.get(at));
            }
        }
    }

    static Object encode(Object value, int depth) {
        if (value == null || value instanceof Boolean || value instanceof String) {
            return value;
        }
        if (value instanceof Character || value instanceof StringBuilder) {
            return value.toString();
        }
        if (value instanceof Double || value instanceof Float || value instanceof BigDecimal) {
            return Arrays.asList("float", value.toString());
        }
        if (value instanceof Number && value.getClass().getName().startsWith("java.")) {
            return Arrays.asList("int", value.toString());
        }
        if (value instanceof Optional) {
            return encode(((Optional<?>) value).orElse(null), depth);
        }
        List<Object> items = itemsOf(value);
        if (items == null || depth == MOST_DEPTH) {
            return Arrays.asList("object", items == null ? shown(value) : "...");
        }
        List<Object> encoded = new ArrayList<>();
        encoded.add(value instanceof Map ? "dict" : value instanceof Set ? "set" : "list");
        for (Object item : items) {
            encoded.add(encode(item, depth + 1));
        }
        return encoded;
    }

    /** Null for what is no array, collection or map. A map gives its keys and values in turn. */
    static List<Object> itemsOf(Object value) {
        List<Object> items = new ArrayList<>();
        if (value instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                items.add(entry.getKey());
                items.add(entry.getValue());
            }
        } else if (value instanceof Collection) {
            items.addAll((Collection<?>) value);
        } else if (value.getClass().isArray()) {
            for (int at = 0; at < Array.getLength(value); at++) {
                items.add(Array.get(value, at));
            }
        } else {
            return null;
        }
        return items;
    }

    /** The default text has an address in it, which would differ between runs. */
    private static String shown(Object value) {
        String text = String.valueOf(value);
        boolean isDefault = text.startsWith(value.getClass().getName() + "@");
        return isDefault ? "<" + value.getClass().getSimpleName() + " object>" : text;
    }
}
