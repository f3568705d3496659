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

  <artifactId>tutti-ofi</artifactId>
  <name>Tutti over libfabric</name>
  <description>The transport for EFA, InfiniBand, RoCE and Slingshot through libfabric.</description>

  <properties>
    <!-- A process can load only one build of the library. -->
    <reuseForks>false</reuseForks>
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
          <!-- The tests open thousands of endpoints, for each of which rxm would fill 64 MiB. -->
          <environmentVariables>
            <FI_OFI_RXM_MSG_RX_SIZE>64</FI_OFI_RXM_MSG_RX_SIZE>
            <FI_OFI_RXM_CM_PROGRESS_INTERVAL>500</FI_OFI_RXM_CM_PROGRESS_INTERVAL>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
