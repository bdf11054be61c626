package snapjudge;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes JSON, and reads the part of it that the judge sends, which has only arrays and strings. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static List<?> read(String text) {
        return (List<?>) new Json(text).next();
    }

    static List<String> strings(Object list) {
        List<String> strings = new ArrayList<>();
        for (Object item : (List<?>) list) {
            strings.add((String) item);
        }
        return strings;
    }

    private Object next() {
        if (text.charAt(at++) == '"') {
            return restOfString();
        }
        List<Object> items = new ArrayList<>();
        while (text.charAt(at) != ']') {
            items.add(next());
            at += text.charAt(at) == ',' ? 1 : 0;
        }
        at++;
        return items;
    }

    private String restOfString() {
        StringBuilder string = new StringBuilder();
        for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
            if (next != '\\') {
                string.append(next);
            } else if (text.charAt(at++) == 'u') {
                string.append((char) Integer.parseInt(text.substring(at, at + 4), 16));
                at += 4;
            } else {
                string.append("\"\\\b\f\n\r\t".charAt("\"\\bfnrt".indexOf(text.charAt(at - 1))));
            }
        }
        return string.toString();
    }

    /** The value is null, a boolean, a whole number, a string, or a list or map of those. */
    static String write(Object value) {
        if (value instanceof List) {
            StringJoiner items = new StringJoiner(",", "[", "]");
            for (Object item : (List<?>) value) {
                items.add(write(item));
            }
            return items.toString();
        }
        if (value instanceof Map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            for (Map.Entry<?, ?> member : ((Map<?, ?>) value).entrySet()) {
                members.add(write(member.getKey()) + ":" + write(member.getValue()));
            }
            return members.toString();
        }
        return value instanceof String ? quoted((String) value) : String.valueOf(value);
    }

    private static String quoted(String string) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char next : string.toCharArray()) {
            if (next < ' ' || next == '"' || next == '\\') {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | next), 1, 5);
            } else {
                quoted.append(next);
            }
        }
        return quoted.append('"').toString();
    }
}
