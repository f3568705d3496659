package dev.tutti.cli.report;

/** Logs in the layouts of nccl-tests' versions. The figures are made up. */
final class Logs {
  static final String CURRENT =
      """
      # nccl-tests version 2.19.6 nccl-headers=22903 nccl-library=22903
      # Collective test starting: all_reduce_perf
      # nThread 1 nGpus 1 minBytes 1024 maxBytes 1048576 step: 1024(factor) warmup iters: 1 iters: 20
      #
      # Using devices
      #  Rank  0 Group  0 Pid   4242 on    10-0-0-1 device  0 [0000:53:00] Some GPU
      #  Rank  1 Group  0 Pid   4243 on    10-0-0-2 device  0 [0000:53:00] Some GPU
      #
      #                                                 out-of-place                       in-place
      #    size    count   type  redop  root     time  algbw  busbw  #wrong     time  algbw  busbw  #wrong
      #     (B) (elements)                       (us) (GB/s) (GB/s)             (us) (GB/s) (GB/s)
           1024      256  float    sum    -1    20.50   0.05   0.05       0    21.25   0.05   0.05       0
        1048576   262144  float    sum    -1    10486   0.10   0.10       3  1.1e+04   0.09   0.09     N/A
      # Out of bounds values : 0 OK
      # Avg bus bandwidth    : 0.0725
      #
      # Collective test concluded: all_reduce_perf
      """;

  static final String PAIRWISE =
      """
      # tutti bench pairwise, Tutti format 1
      # from    to   size  latency  bandwidth
        a    -> b    1024    10.00     1.0000
        a    -> c    1024    11.00     0.1000
        b    -> a    1024    12.00     1.1000
        b    -> c    1024    13.00     1.2000
        c    -> a    1024    14.00     1.3000
        c    -> b    1024    15.00     1.4000
      """;

  private Logs() {}
}
