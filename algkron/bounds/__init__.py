"""The search behind `dimension`. It only proposes: each bound comes from the checker."""
