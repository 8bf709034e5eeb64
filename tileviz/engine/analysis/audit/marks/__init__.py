"""Find marks that go with a class: the same fine detail, or the same plain border, on unrelated pictures."""
