<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <size>20</size>
      <mode>interpolation</mode>
      <start_frame>0</start_frame>
      <stop_frame>19</stop_frame>
      <labels>
        <label><name>car</name><type>rectangle</type><attributes/></label>
        <label><name>=pré, "field"</name><type>rectangle</type><attributes/></label>
      </labels>
      <original_size><width>256</width><height>144</height></original_size>
    </task>
  </meta>
  <track id="1" label="car" source="auto">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="88.45" ytl="90.13" xbr="121.61" ybr="108.03" z_order="0"/>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="87.64" ytl="90.07" xbr="120.87" ybr="107.94" z_order="0"/>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="86.62" ytl="89.80" xbr="120.19" ybr="107.84" z_order="0"/>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="85.83" ytl="89.51" xbr="119.64" ybr="107.81" z_order="0"/>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="86.58" ytl="90.12" xbr="117.73" ybr="106.67" z_order="0"/>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="84.66" ytl="88.90" xbr="118.51" ybr="107.21" z_order="0"/>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="83.84" ytl="88.56" xbr="117.67" ybr="107.00" z_order="0"/>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="83.37" ytl="87.87" xbr="117.32" ybr="106.34" z_order="0"/>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="83.05" ytl="87.17" xbr="117.19" ybr="105.74" z_order="0"/>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="82.55" ytl="86.71" xbr="116.91" ybr="105.29" z_order="0"/>
    <box frame="10" keyframe="1" outside="1" occluded="0" xtl="82.55" ytl="86.71" xbr="116.91" ybr="105.29" z_order="0"/>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="82.02" ytl="82.83" xbr="114.88" ybr="100.90" z_order="0"/>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="80.66" ytl="81.06" xbr="116.25" ybr="100.57" z_order="0"/>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="80.66" ytl="80.14" xbr="116.24" ybr="99.64" z_order="0"/>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="80.43" ytl="79.24" xbr="116.24" ybr="98.76" z_order="0"/>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="80.64" ytl="78.22" xbr="116.46" ybr="97.72" z_order="0"/>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="80.71" ytl="77.23" xbr="116.76" ybr="96.74" z_order="0"/>
  </track>
  <track id="7" label='=pré, "field"' source="auto">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="59.76" ytl="22.38" xbr="90.87" ybr="47.24" z_order="0"/>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="56.15" ytl="21.92" xbr="87.60" ybr="47.06" z_order="0"/>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="52.88" ytl="21.41" xbr="84.38" ybr="46.70" z_order="0"/>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="49.54" ytl="21.23" xbr="81.08" ybr="46.55" z_order="0"/>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="46.14" ytl="20.78" xbr="77.70" ybr="46.08" z_order="0"/>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="42.64" ytl="20.09" xbr="74.39" ybr="45.54" z_order="0"/>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="40.00" ytl="20.00" xbr="70.00" ybr="44.00" z_order="0"/>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="36.24" ytl="18.78" xbr="67.87" ybr="44.18" z_order="0"/>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="33.41" ytl="18.32" xbr="65.13" ybr="43.79" z_order="0"/>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="30.27" ytl="17.34" xbr="61.96" ybr="42.82" z_order="0"/>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="27.06" ytl="16.42" xbr="58.78" ybr="41.93" z_order="0"/>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="23.95" ytl="15.60" xbr="55.70" ybr="40.99" z_order="0"/>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="21.06" ytl="14.77" xbr="52.97" ybr="40.28" z_order="0"/>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="17.98" ytl="13.83" xbr="49.86" ybr="39.48" z_order="0"/>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="15.18" ytl="13.08" xbr="46.94" ybr="38.63" z_order="0"/>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="12.35" ytl="12.07" xbr="44.09" ybr="37.72" z_order="0"/>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="9.08" ytl="11.10" xbr="41.15" ybr="37.01" z_order="0"/>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="6.63" ytl="10.23" xbr="38.74" ybr="36.21" z_order="0"/>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="3.66" ytl="9.44" xbr="35.99" ybr="35.59" z_order="0"/>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="0.90" ytl="8.28" xbr="33.23" ybr="34.52" z_order="0"/>
  </track>
</annotations>
