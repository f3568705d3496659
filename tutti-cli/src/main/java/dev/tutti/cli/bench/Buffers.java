package dev.tutti.cli.bench;

import dev.tutti.Span;

/** The input and the output of a call, or the whole of the memory that such pairs are cut from. */
record Buffers(Span in, Span out) {}
