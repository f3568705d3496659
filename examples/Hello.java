import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;

void main() {
  try (Communicator comm = Tutti.connect()) {
    long sum = comm.allReduce(comm.rank(), ReduceOp.SUM);
    IO.println("Hello from rank " + comm.rank() + " of " + comm.size() + "; ranks sum to " + sum);
  }
}
