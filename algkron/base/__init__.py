"""What every package uses: results, files, budgets, threads and the compiler."""
