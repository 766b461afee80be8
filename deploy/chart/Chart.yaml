apiVersion: v2
name: warren
description: A web dashboard to see and maintain HPE Near Node Flash storage nodes (rabbits)
type: application
version: 0.1.0
appVersion: 0.1.0
