<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ramet</groupId>
    <artifactId>ramet</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>hypervisor-gvisor</artifactId>
  <description>gVisor, which needs no KVM, with the storage and the volume driver that its gofer serves.</description>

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
      <artifactId>linux</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ramet</groupId>
      <artifactId>vmm-kit</artifactId>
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
