<!-- Fast DDS can drop the answer to a starting node's hello. That node then stays deaf to the
     sender until its next announcement, which by default is up to 3 s away. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="geofence_guard" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
