from rag_assets.pipeline.reading.pdf.text_layer import is_garbage


def test_a_cipher_of_the_letters_is_garbage_and_a_parts_list_is_not():
    text = "The bearing housing showed marks where the outer ring had turned, and the grease had dried. " * 4
    assert is_garbage("".join(chr(ord(c) + 3) if c.isalpha() else c for c in text))
    assert not is_garbage(text)
    assert not is_garbage("BRG-6205 2RS1 NJ2210 HRC 58.5 MPa kN " * 20)
