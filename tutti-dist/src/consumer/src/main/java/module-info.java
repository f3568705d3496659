module app {
  requires dev.tutti;
  requires static java.management;
}
