package snapjudge;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The compiled program and tests, as Build wrote them. They are never on the disk while a test runs. */
final class Bundle {
    private final Map<String, byte[]> entries = new LinkedHashMap<>();

    Bundle(DataInputStream in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            entries.put(in.readUTF(), in.readNBytes(in.readInt()));
        }
    }

    /** The names of the entries of one kind, such as `test`. */
    Set<String> names(String kind) {
        Set<String> names = new LinkedHashSet<>();
        for (String key : entries.keySet()) {
            if (key.startsWith(kind + " ")) {
                names.add(key.substring(kind.length() + 1));
            }
        }
        return names;
    }

    String text(String key) {
        return entries.containsKey(key) ? new String(entries.get(key), StandardCharsets.UTF_8) : null;
    }

    /** Its classes have never been used, so no static field keeps anything from an earlier test. */
    ClassLoader newLoader() {
        ClassLoader loader = new ClassLoader(Bundle.class.getClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                byte[] bytes = entries.getOrDefault("test " + name, entries.get("own " + name));
                if (bytes == null) {
                    throw new ClassNotFoundException(name);
                }
                return defineClass(name, bytes, 0, bytes.length);
            }

            @Override
            public InputStream getResourceAsStream(String name) {
                for (String path : names("resource")) {
                    if (("/" + path).endsWith("/" + name)) {
                        return new ByteArrayInputStream(entries.get("resource " + path));
                    }
                }
                return super.getResourceAsStream(name);
            }
        };
        loader.setDefaultAssertionStatus(true);
        return loader;
    }
}
