"""What every room may use: errors, plain records, flat lists, threads and progress."""
