<?xml version="1.0" encoding="UTF-8"?>
<MultiBodySystem>
  <Command>
    <!-- The arm swings up to its set angle. -->
    <Param_Transient integrator_type="DSTIFF" integr_tol="1E-8" h_max="0.05"/>
    <Simulate analysis_type="Transient" end_time="2" print_interval="0.5"/>
    <!-- Where it would settle, and how. -->
    <Param_Static method="FIM_D" max_error="1E-9"/>
    <Simulate analysis_type="Static"/>
    <Simulate analysis_type="Linear"/>
  </Command>
</MultiBodySystem>
