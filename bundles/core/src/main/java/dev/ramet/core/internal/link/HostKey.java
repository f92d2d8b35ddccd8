package dev.ramet.core.internal.link;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.RametException;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.EdECPrivateKey;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.spec.ECGenParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * A new SSH host key, as OpenSSH stores it. It is made here, since an image may have sshd without ssh-keygen.
 *
 * <p>The keys are the JDK's, and only their file format is written by hand. Bouncy Castle could write it, but as a bundle it is 7 MiB,
 * and merely reading its signed manifest would cost every start of the daemon some 45 ms of processor time.
 */
record HostKey(String privateFile, String publicFile) {
    private static final int RSA_BITS = 3072;
    private static final int COORDINATE_BYTES = 32;

    /** An RSA key takes most of a second, so once one has been asked for, the next is made ahead. */
    private static final Queue<HostKey> SPARE_RSA = new ConcurrentLinkedQueue<>();

    enum Type {
        RSA(0),
        ECDSA(1),
        ED25519(2);

        /** Its place in the agent's answer. */
        final int bit;

        Type(int bit) {
            this.bit = bit;
        }

        String path() {
            return "/etc/ssh/ssh_host_" + name().toLowerCase(Locale.ROOT) + "_key";
        }
    }

    static HostKey next(Type type) {
        if (type != Type.RSA) {
            return make(type);
        }
        HostKey key = Objects.requireNonNullElseGet(SPARE_RSA.poll(), () -> make(type));
        Thread.ofPlatform().daemon().name("host key").start(() -> SPARE_RSA.add(make(type)));
        return key;
    }

    private static HostKey make(Type type) {
        try {
            return switch (type) {
                case RSA -> rsa();
                case ECDSA -> ecdsa();
                case ED25519 -> ed25519();
            };
        } catch (GeneralSecurityException e) {
            throw new RametException("cannot make an SSH host key: " + e.getMessage(), e);
        }
    }

    private static HostKey rsa() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(RSA_BITS);
        RSAPrivateCrtKey key = (RSAPrivateCrtKey) generator.generateKeyPair().getPrivate();
        return of(
                "ssh-rsa",
                numbers(key.getPublicExponent(), key.getModulus()),
                numbers(
                        key.getModulus(),
                        key.getPublicExponent(),
                        key.getPrivateExponent(),
                        key.getCrtCoefficient(),
                        key.getPrimeP(),
                        key.getPrimeQ()));
    }

    private static HostKey ecdsa() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair pair = generator.generateKeyPair();
        byte[] open = strings("nistp256".getBytes(US_ASCII), endOf(pair.getPublic(), 1 + 2 * COORDINATE_BYTES));
        return of("ecdsa-sha2-nistp256", open, join(open, numbers(((ECPrivateKey) pair.getPrivate()).getS())));
    }

    private static HostKey ed25519() throws GeneralSecurityException {
        KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        byte[] point = endOf(pair.getPublic(), COORDINATE_BYTES);
        byte[] seed = ((EdECPrivateKey) pair.getPrivate()).getBytes().orElseThrow();
        return of("ssh-ed25519", strings(point), strings(point, join(seed, point)));
    }

    /** The X.509 form of a curve's key ends with its point. */
    private static byte[] endOf(PublicKey key, int bytes) {
        byte[] encoded = key.getEncoded();
        return Arrays.copyOfRange(encoded, encoded.length - bytes, encoded.length);
    }

    private static HostKey of(String algorithm, byte[] publicPart, byte[] privatePart) {
        byte[] name = strings(algorithm.getBytes(US_ASCII));
        byte[] none = "none".getBytes(US_ASCII);
        byte[] empty = new byte[0];
        // Two equal check numbers, the key, a comment, and 1, 2, 3… up to a multiple of eight bytes.
        byte[] secret = join(number(0), number(0), name, privatePart, strings(empty));
        secret = join(secret, Arrays.copyOf(new byte[] {1, 2, 3, 4, 5, 6, 7}, -secret.length & 7));
        byte[] file = join(
                "openssh-key-v1\0".getBytes(US_ASCII),
                strings(none, none, empty),
                number(1),
                strings(join(name, publicPart), secret));
        return new HostKey(
                "-----BEGIN OPENSSH %1$s-----\n%2$s\n-----END OPENSSH %1$s-----\n"
                        .formatted(
                                "PRIVATE KEY",
                                Base64.getMimeEncoder(68, new byte[] {'\n'}).encodeToString(file)),
                algorithm + " " + Base64.getEncoder().encodeToString(join(name, publicPart)) + "\n");
    }

    private static byte[] numbers(BigInteger... numbers) {
        return strings(Stream.of(numbers).map(BigInteger::toByteArray).toArray(byte[][]::new));
    }

    private static byte[] strings(byte[]... strings) {
        return join(Stream.of(strings)
                .map(bytes -> join(number(bytes.length), bytes))
                .toArray(byte[][]::new));
    }

    private static byte[] number(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        Stream.of(parts).forEach(joined::writeBytes);
        return joined.toByteArray();
    }
}
