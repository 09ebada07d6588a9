apiVersion: v2
name: firstlook
description: An open AI SRE. Bring your own PostgreSQL and, optionally, Redis and Kafka.
type: application
version: 0.1.0
appVersion: 0.1.0
