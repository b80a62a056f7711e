<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-scrubjay-recording">
    <comment>Scrubjay recording</comment>
    <icon name="scrubjay"/>
    <glob pattern="*.jay"/>
  </mime-type>
  <mime-type type="application/x-scrubjay-lesson">
    <comment>Scrubjay lesson</comment>
    <icon name="scrubjay"/>
    <glob pattern="*.lesson"/>
  </mime-type>
</mime-info>
