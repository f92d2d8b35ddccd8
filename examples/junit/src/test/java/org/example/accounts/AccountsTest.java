package org.example.accounts;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.sdk.junit.FreshClone;
import dev.ramet.sdk.junit.SetUp;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

@FreshClone(
        image = "${postgres.image}",
        ports = 5432,
        healthCheck = "pg_isready -h 127.0.0.1",
        inputs = "migrations",
        ready = 2)
class AccountsTest {
    @SetUp
    static void migrate(InetSocketAddress database) throws IOException, SQLException {
        System.out.println("Migrating");
        try (Stream<Path> files = Files.list(Path.of("migrations"))) {
            for (Path file : files.sorted().toList()) {
                execute(database, Files.readString(file));
            }
        }
    }

    @RepeatedTest(3)
    void aPaymentMovesMoney(InetSocketAddress database) throws SQLException {
        execute(database, "update accounts set balance = balance + case name when 'shop' then 60 else -60 end");
        assertEquals(40, number(database, "select balance from accounts where name = 'customer'"));
    }

    @Test
    void anAccountCannotBeOverdrawn(InetSocketAddress database) throws SQLException {
        assertThrows(SQLException.class, () -> execute(database, "update accounts set balance = balance - 101"));
        assertEquals(100, number(database, "select sum(balance) from accounts"));
    }

    @Test
    void aTestMayWreckItsDatabase(InetSocketAddress database) throws SQLException {
        execute(database, "drop table accounts");
        assertEquals(0, number(database, "select count(*) from pg_tables where tablename = 'accounts'"));
    }

    private static void execute(InetSocketAddress database, String sql) throws SQLException {
        try (Connection connection = connect(database);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static int number(InetSocketAddress database, String sql) throws SQLException {
        try (Connection connection = connect(database);
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            return row.getInt(1);
        }
    }

    private static Connection connect(InetSocketAddress database) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://" + database.getHostString() + ":" + database.getPort() + "/postgres?user=postgres");
    }
}
