format: 1
records: []
