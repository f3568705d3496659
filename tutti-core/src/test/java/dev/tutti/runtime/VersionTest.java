package dev.tutti.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;

class VersionTest {
  @Test
  void isThePoms() throws Exception {
    Document pom = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse("pom.xml");
    assertThat(XPathFactory.newInstance().newXPath().evaluate("/project/parent/version", pom))
        .isEqualTo(Version.CURRENT);
  }
}
