<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         child.project.url.inherit.append.path="false"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- The parent of tutti-parent and not its child, so that those who import it get the versions
       of Tutti's modules and of nothing else. -->
  <groupId>dev.tutti</groupId>
  <artifactId>tutti-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Tutti BOM</name>
  <description>The versions of Tutti's modules.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <!-- Maven Central requires these three. The project has no public home yet, so the addresses are
       in a domain that is reserved never to exist. Replace them before publishing. -->
  <url>https://tutti.invalid</url>
  <scm child.scm.url.inherit.append.path="false"
       child.scm.connection.inherit.append.path="false">
    <url>https://tutti.invalid</url>
    <connection>scm:git:https://tutti.invalid/tutti.git</connection>
  </scm>
  <developers>
    <developer>
      <name>The Tutti project</name>
    </developer>
  </developers>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.tutti</groupId>
        <artifactId>tutti-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tutti</groupId>
        <artifactId>tutti-ofi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tutti</groupId>
        <artifactId>tutti-ucx</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tutti</groupId>
        <artifactId>tutti-cuda</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tutti</groupId>
        <artifactId>tutti-transfer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tutti</groupId>
        <artifactId>tutti-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tutti</groupId>
        <artifactId>tutti-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tutti</groupId>
        <artifactId>tutti-djl</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <!-- Named here so that spotless:apply works on every module, this one too. -->
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
