package snapjudge;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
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

    private static final int FIRST_CONSTANT = 10;

    private final byte[] bytes;
    private final DataInputStream in;
    private final String[] texts;
    private final int[][] links;
    /** Where each constant begins in the file. The last is where they end. */
    private final int[] starts;
    /** The places of the references to fields and methods. */
    private final List<Integer> members = new ArrayList<>();

    ClassFile(byte[] bytes) throws IOException {
        this.bytes = bytes;
        in = new DataInputStream(new ByteArrayInputStream(bytes));
        in.skipBytes(8);
        texts = new String[in.readUnsignedShort()];
        links = new int[texts.length][];
        starts = new int[texts.length + 1];
        readConstants();
        in.skipBytes(4);
        addSupertype();
        for (int count = in.readUnsignedShort(); count > 0; count--) {
            addSupertype();
        }
        readMembers(false);
        readMembers(true);
        Set<String> seen = new HashSet<>();
        for (int member : members) {
            if (seen.add(useAt(member))) {
                uses.add(useAt(member));
            }
        }
    }

    /** The same class, except that its calls of one static method go to the namesake in another class. */
    byte[] redirect(String use, String newOwner) throws IOException {
        if (!uses.contains(use)) {
            return bytes;
        }
        byte[] edited = bytes.clone();
        int newClass = texts.length + 1;
        for (int member : members) {
            if (useAt(member).equals(use)) {
                edited[starts[member] + 1] = (byte) (newClass >> 8);
                edited[starts[member] + 2] = (byte) newClass;
            }
        }
        int end = starts[texts.length];
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(file);
        out.write(edited, 0, FIRST_CONSTANT - 2);
        out.writeShort(newClass + 1);
        out.write(edited, FIRST_CONSTANT, end - FIRST_CONSTANT);
        // Two constants are added: the other class's name, and the class that has that name.
        out.writeByte(1);
        out.writeUTF(newOwner);
        out.writeByte(7);
        out.writeShort(newClass - 1);
        out.write(edited, end, edited.length - end);
        return file.toByteArray();
    }

    private String useAt(int member) {
        return className(links[member][0]) + "#" + texts[links[links[member][1]][0]];
    }

    private void readConstants() throws IOException {
        for (int at = 1; at < texts.length; at++) {
            starts[at] = bytes.length - in.available();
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
        starts[texts.length] = bytes.length - in.available();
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
