<?xml version="1.0" encoding="UTF-8"?>
<!-- Hadoop's shell does not start without this file. One in HADOOP_CONF_DIR is found first. -->
<configuration/>
