<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ramet</groupId>
    <artifactId>ramet</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>itests</artifactId>
  <description>Tests of the built installation: in Felix with Pax Exam, and end to end with real guests.</description>

  <properties>
    <exam.version>4.14.0</exam.version>
    <ramet.full>false</ramet.full>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ramet</groupId>
      <artifactId>api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ramet</groupId>
      <artifactId>distribution</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ramet</groupId>
      <artifactId>conformance</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ops4j.pax.exam</groupId>
      <artifactId>pax-exam-junit4</artifactId>
      <version>${exam.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ops4j.pax.exam</groupId>
      <artifactId>pax-exam-container-native</artifactId>
      <version>${exam.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ops4j.pax.exam</groupId>
      <artifactId>pax-exam-link-assembly</artifactId>
      <version>${exam.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>javax.inject</groupId>
      <artifactId>javax.inject</artifactId>
      <version>1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.vintage</groupId>
      <artifactId>junit-vintage-engine</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- The example is built on its own by a test. Here it only meets the linters. -->
    <sourceDirectory>../examples/tarball-images/src/main/java</sourceDirectory>
    <plugins>
      <!-- For suites that run in another JVM: in the lab host, or in a network namespace. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>process-test-classes</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeArtifactIds>api,conformance,osgi.core,jackson-core,jackson-databind,jackson-annotations,junit-jupiter-api,junit-jupiter-params,junit-jupiter-engine,junit-platform-commons,junit-platform-engine,junit-platform-launcher,opentest4j</includeArtifactIds>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Each class has a home and a network of its own. -->
          <forkCount>2</forkCount>
          <runOrder>alphabetical</runOrder>
          <argLine>--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow</argLine>
          <systemPropertyVariables>
            <ramet.checkout>${project.basedir}/..</ramet.checkout>
            <ramet.full>${ramet.full}</ramet.full>
            <ramet.version>${project.version}</ramet.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
