package snapjudge;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a compiled class can reach, by its constant pool. The format is in chapter 4 of the JVM specification. */
final class ClassFile {
    /** Each field, method and supertype that it uses, as in `java.lang.Math#max`. A supertype's member is empty. */
    final List<String> uses = new ArrayList<>();
    final List<String> staticMethods = new ArrayList<>();
    boolean hasANativeMethod;

    private final DataInputStream in;
    private final String[] texts;
    private final int[][] links;

    ClassFile(byte[] bytes) throws IOException {
        in = new DataInputStream(new ByteArrayInputStream(bytes));
        in.skipBytes(8);
        texts = new String[in.readUnsignedShort()];
        links = new int[texts.length][];
        List<Integer> members = readConstants();
        in.skipBytes(4);
        addSupertype();
        for (int count = in.readUnsignedShort(); count > 0; count--) {
            addSupertype();
        }
        readMembers(false);
        readMembers(true);
        Set<String> seen = new HashSet<>();
        for (int member : members) {
            String use = className(links[member][0]) + "#" + texts[links[links[member][1]][0]];
            if (seen.add(use)) {
                uses.add(use);
            }
        }
    }

    /** Gives the places of the references to fields and methods. */
    private List<Integer> readConstants() throws IOException {
        List<Integer> members = new ArrayList<>();
        for (int at = 1; at < texts.length; at++) {
            int tag = in.readUnsignedByte();
            if (tag == 1) {
                texts[at] = in.readUTF();
            } else if (tag == 5 || tag == 6) {
                // A long or a double takes two places.
                in.skipBytes(8);
                at++;
            } else if (tag == 15) {
                in.skipBytes(3);
            } else {
                boolean isShort = tag == 7 || tag == 8 || tag == 16 || tag >= 19;
                links[at] = new int[] {in.readUnsignedShort(), isShort ? 0 : in.readUnsignedShort()};
            }
            if (tag >= 9 && tag <= 11) {
                members.add(at);
            }
        }
        return members;
    }

    private String className(int at) {
        return texts[links[at][0]].replace('/', '.');
    }

    private void addSupertype() throws IOException {
        int at = in.readUnsignedShort();
        if (at != 0) {
            uses.add(className(at) + "#");
        }
    }

    private void readMembers(boolean areMethods) throws IOException {
        for (int count = in.readUnsignedShort(); count > 0; count--) {
            int flags = in.readUnsignedShort();
            String name = texts[in.readUnsignedShort()];
            in.skipBytes(2);
            hasANativeMethod |= areMethods && Modifier.isNative(flags);
            if (areMethods && Modifier.isStatic(flags)) {
                staticMethods.add(name);
            }
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                in.skipBytes(2);
                in.skipBytes(in.readInt());
            }
        }
    }
}
