<?xml version="1.0" encoding="UTF-8"?>
<!-- A private local repository, which copies the releases that the usual one already has. -->
<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <localRepository>${env.PRIVATE_REPOSITORY}</localRepository>
  <profiles>
    <profile>
      <id>chained</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <repositories>
        <repository>
          <id>usual</id>
          <url>file://${env.USUAL_REPOSITORY}</url>
          <releases>
            <checksumPolicy>ignore</checksumPolicy>
          </releases>
          <snapshots>
            <enabled>false</enabled>
          </snapshots>
        </repository>
      </repositories>
      <pluginRepositories>
        <pluginRepository>
          <id>usual</id>
          <url>file://${env.USUAL_REPOSITORY}</url>
          <releases>
            <checksumPolicy>ignore</checksumPolicy>
          </releases>
        </pluginRepository>
      </pluginRepositories>
    </profile>
  </profiles>
</settings>
