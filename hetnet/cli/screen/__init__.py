"""hetnet screen"""
