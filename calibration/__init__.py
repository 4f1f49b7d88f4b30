"""The labels and programs that the shipped curves are fitted with. See docs/method.md."""
