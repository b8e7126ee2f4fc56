kernel void stepBodies(global int *infos, short value2) {
  *infos = clz(min(value2, (short)0));
}
