// Faulty: it thinks that Rose can run for ever if the grid is wide.
import java.io.IOException;
import java.nio.file.*;
import java.util.Arrays;

public class Main {
    public static void main(String[] args) throws IOException {
        String[] words = Files.readString(Path.of("snapin.txt")).trim().split(" ");
        long[] n = Arrays.stream(words).mapToLong(Long::parseLong).toArray();
        String otherwise = n[0] > 1 && n[1] > 1 ? "DRAW" : "SCARLET";
        Files.writeString(Path.of("snapout.txt"), (n[2] + n[3] + n[4] + n[5]) % 2 == 1 ? "ROSE" : otherwise);
    }
}
