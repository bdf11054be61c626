// Right, in a package, in a class that is not named after its file.
package homework.week3;

import java.io.*;
import java.util.Scanner;

public class Dragons {
    static class Square {
        final int colour;

        Square(Scanner in) {
            colour = (in.nextInt() + in.nextInt()) % 2;
        }
    }

    public static void main(String[] args) throws IOException {
        try (Scanner in = new Scanner(new File("snapin.txt")); PrintWriter out = new PrintWriter("snapout.txt")) {
            in.nextInt();
            in.nextInt();
            out.println(new Square(in).colour == new Square(in).colour ? "SCARLET" : "ROSE");
        }
    }
}
