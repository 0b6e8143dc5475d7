# Each source's terms. The gate reads them before every call.
format: 1
profiles:
  demo:
    name: the simulator
    permitted_use: any
    redistribution: true
    entitlement: none
    notices: ["Simulated data: this ticker and its prices are fictional."]
  file:
    name: your file
    permitted_use: any
    redistribution: false
    entitlement: the terms of whoever gave you the file
  user:
    name: your flags
    permitted_use: any
    redistribution: true
    entitlement: none
  builtin:
    name: optagent
    permitted_use: any
    redistribution: true
    entitlement: none
