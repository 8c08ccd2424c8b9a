from django.urls import path

from symopt.web.student import views

app_name = "student"
urlpatterns = [path("", views.home, name="home")]
