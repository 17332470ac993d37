"""Terms and facts about the data become a frozen Design, which turns each batch into a Block."""
