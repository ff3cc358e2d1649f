"""First-order decision trees and forests over chord progressions."""
