package dev.tutti.djl;

import dev.tutti.manual.SampleSuite;

class SamplesTest extends SampleSuite {}
