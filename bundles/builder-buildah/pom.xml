<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ramet</groupId>
    <artifactId>ramet</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>builder-buildah</artifactId>
  <description>Builds, commits, saves and pushes images, with Buildah.</description>

  <dependencies>
    <dependency>
      <groupId>dev.ramet</groupId>
      <artifactId>api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ramet</groupId>
      <artifactId>support</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ramet</groupId>
      <artifactId>image-oci</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
