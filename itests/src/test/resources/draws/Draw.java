import java.io.PrintStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.SecureRandom;
import java.security.Security;
import java.util.UUID;

/** Answers each connection to the given port with one draw from each generator, as lines of a name and a value. */
final class Draw {
    public static void main(String[] arguments) throws Exception {
        SecureRandom usual = new SecureRandom();
        SecureRandom drbg =
                Security.getProviders("SecureRandom.DRBG") == null ? usual : SecureRandom.getInstance("DRBG");
        SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
        seeded.setSeed(42);
        try (ServerSocket server = new ServerSocket(Integer.parseInt(arguments[0]))) {
            while (true) {
                try (Socket client = server.accept()) {
                    PrintStream out = new PrintStream(client.getOutputStream());
                    out.println("SecureRandom " + usual.nextLong());
                    out.println("UUID " + UUID.randomUUID());
                    out.println("DRBG " + drbg.nextLong());
                    out.println("kept-seeded " + seeded.nextLong());
                }
            }
        }
    }
}
