<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tutti</groupId>
    <artifactId>tutti-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tutti-cuda</artifactId>
  <name>Tutti on GPUs</name>
  <description>Calls on GPU memory, through the CUDA driver and NCCL.</description>

  <properties>
    <!-- The tests compile this stand-in for the driver and NCCL. -->
    <doubles>${project.build.directory}/doubles/libtutti-doubles.so</doubles>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tutti</groupId>
      <artifactId>tutti-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tutti</groupId>
      <artifactId>tutti-core</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <TUTTI_CUDA_LIBRARY>${doubles}</TUTTI_CUDA_LIBRARY>
            <TUTTI_NCCL_LIBRARY>${doubles}</TUTTI_NCCL_LIBRARY>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <!-- Other modules use the doubles. They need the jar even where tests are skipped. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
