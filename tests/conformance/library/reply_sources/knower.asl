b(1). b(2)[source(bo)]. b(3)[source(bo), source(self), hot].
c(1). c(2)[source(self)[source(bo)]].
@own +!skill(1) <- juggle.
@learnt[source(bo), hot] +!skill(2) <- sing.
