package snapjudge;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Lets a JVM stay alive and do one task after another. Its standard input is a socket, with
 * src/sandbox/linux/resident.rs at the other end. That file describes the messages.
 */
final class Resident {
    private static final int WANTS_INPUT = 255;
    private static final int COLLECT_GARBAGE = -1;

    private static final DataInputStream ORDERS = new DataInputStream(new FileInputStream(FileDescriptor.in));
    private static final OutputStream REPLIES = new FileOutputStream(FileDescriptor.in);

    private Resident() {}

    /** Reports how the last task ended, waits for the next one, and gives its input. */
    static InputStream nextTask(int lastStatus) throws IOException {
        REPLIES.write(lastStatus);
        int order = ORDERS.readInt();
        for (; order == COLLECT_GARBAGE; order = ORDERS.readInt()) {
            System.gc();
        }
        return new Input(order);
    }

    /** Behaves as a file does, or as a pipe if the input is typed. */
    private static final class Input extends InputStream {
        /** How much more can be read without waiting, once the present piece has been read. */
        private int ready;
        private byte[] piece = new byte[0];
        private int at;
        private boolean hasEnded;

        Input(int ready) {
            this.ready = ready;
        }

        @Override
        public int available() {
            return ready + piece.length - at;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (at == piece.length && !hasEnded) {
                REPLIES.write(WANTS_INPUT);
                piece = new byte[ORDERS.readInt()];
                ORDERS.readFully(piece);
                at = 0;
                ready = Math.max(0, ready - piece.length);
                hasEnded = piece.length == 0;
            }
            int count = Math.min(length, piece.length - at);
            System.arraycopy(piece, at, into, offset, count);
            at += count;
            return hasEnded ? -1 : count;
        }
    }
}
