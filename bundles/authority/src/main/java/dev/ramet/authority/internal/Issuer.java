package dev.ramet.authority.internal;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.bc.BcX509ExtensionUtils;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.generators.ECKeyPairGenerator;
import org.bouncycastle.crypto.params.ECKeyGenerationParameters;
import org.bouncycastle.crypto.params.ECNamedDomainParameters;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.bc.BcECContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/** Makes keys and certificates. They follow from the random numbers alone: no clock is read. */
record Issuer(SecureRandom random) {
    /** A restored guest's clock can show any time. The end is the one that RFC 5280 gives for "never". */
    private static final Instant BEGINNING = Instant.parse("1970-01-01T00:00:00Z");

    private static final Instant END = Instant.parse("9999-12-31T23:59:59Z");

    /** RFC 5280's limit for a part of a subject. */
    private static final int MAX_PART_LENGTH = 64;

    private static final int SERIAL_BITS = 127;
    private static final int MARK_BYTES = 8;

    private interface Extensions {
        void addTo(X509v3CertificateBuilder certificate) throws IOException;
    }

    /**
     * Java ignores the constraints of a root. So the root signs one intermediate, which has them too, and then its key is
     * forgotten.
     */
    Credential authority(Scope scope) {
        byte[] mark = new byte[MARK_BYTES];
        random.nextBytes(mark);
        // Clients look an issuer up by its subject, so no two may share one.
        String suffix = " " + HexFormat.of().formatHex(mark);
        Credential root = issue(null, subject("Root" + suffix, scope), signing(1, scope.constraints()));
        return issue(root, subject("Issuer" + suffix, scope), signing(0, scope.constraintsForJava()));
    }

    /** The name is not in the subject, which has no room for a long one. */
    Credential leaf(Credential authority, String name) {
        return issue(
                authority,
                new X500Name("O=Ramet"),
                certificate -> certificate
                        .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                        .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                        .addExtension(
                                Extension.subjectAlternativeName,
                                false,
                                new GeneralNames(new GeneralName(GeneralName.dNSName, name))));
    }

    private static X500Name subject(String role, Scope scope) {
        return new X500NameBuilder()
                .addRDN(BCStyle.O, "Ramet")
                .addRDN(
                        BCStyle.OU,
                        scope.host().substring(Math.max(0, scope.host().length() - MAX_PART_LENGTH)))
                .addRDN(BCStyle.CN, role)
                .build();
    }

    private static Extensions signing(int authoritiesBelow, NameConstraints names) {
        return certificate -> certificate
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(authoritiesBelow))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign))
                .addExtension(Extension.nameConstraints, true, names);
    }

    /** With no parent, the certificate signs itself. */
    private Credential issue(@Nullable Credential parent, X500Name subject, Extensions extensions) {
        try {
            AsymmetricCipherKeyPair pair = newKeys();
            SubjectPublicKeyInfo key = SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(pair.getPublic());
            List<X509CertificateHolder> above = parent == null ? List.of() : parent.chain();
            BcX509ExtensionUtils identifiers = new BcX509ExtensionUtils();
            X509v3CertificateBuilder certificate = new X509v3CertificateBuilder(
                            above.isEmpty() ? subject : above.getFirst().getSubject(),
                            new BigInteger(SERIAL_BITS, random).setBit(SERIAL_BITS - 1),
                            Date.from(BEGINNING),
                            Date.from(END),
                            subject,
                            key)
                    .addExtension(Extension.subjectKeyIdentifier, false, identifiers.createSubjectKeyIdentifier(key))
                    .addExtension(
                            Extension.authorityKeyIdentifier,
                            false,
                            identifiers.createAuthorityKeyIdentifier(
                                    above.isEmpty() ? key : above.getFirst().getSubjectPublicKeyInfo()))
                    .addExtension(
                            Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth));
            extensions.addTo(certificate);
            X509CertificateHolder signed = certificate.build(new BcECContentSignerBuilder(
                            new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256),
                            new AlgorithmIdentifier(NISTObjectIdentifiers.id_sha256))
                    .setSecureRandom(random)
                    .build(parent == null ? pair.getPrivate() : parent.key()));
            return new Credential(
                    pair.getPrivate(),
                    Stream.concat(Stream.of(signed), above.stream()).toList());
        } catch (IOException | OperatorCreationException e) {
            throw new RametException("cannot make a certificate: " + e.getMessage(), e);
        }
    }

    private AsymmetricCipherKeyPair newKeys() {
        ECKeyPairGenerator generator = new ECKeyPairGenerator();
        generator.init(new ECKeyGenerationParameters(
                new ECNamedDomainParameters(
                        SECObjectIdentifiers.secp256r1, CustomNamedCurves.getByOID(SECObjectIdentifiers.secp256r1)),
                random));
        return generator.generateKeyPair();
    }
}
